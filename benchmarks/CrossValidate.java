import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Runs Weka schemes on folds of Weka's own ten-fold cross-validation, for weka_runs.py.
 *
 * <p>The arguments are a file of jobs, and the CPU seconds for which each scheme runs untimed first, so that the JVM has
 * compiled it. A job is a line of tab-separated fields, those of {@link Job}. Its output is big-endian doubles: the
 * probabilities or the predicted number of each test row that has a class, then the CPU seconds that this thread spent
 * on fitting and predicting. The first fold's model is printed to OUTPUT.model, and a failure to OUTPUT.error.
 */
public class CrossValidate {
    record Job(String scheme, String file, int classIndex, int seed, int fold, String output) {
        static Job parse(String line) {
            String[] f = line.split("\t");
            return new Job(f[0], f[1], Integer.parseInt(f[2]), Integer.parseInt(f[3]), Integer.parseInt(f[4]), f[5]);
        }
    }

    static final int FOLDS = 10;
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    static final Map<String, Instances> FILES = new HashMap<>();

    public static void main(String[] arguments) throws Exception {
        Map<String, List<Job>> byScheme =
            Files.readAllLines(Path.of(arguments[0])).stream().map(Job::parse).collect(Collectors.groupingBy(Job::scheme));
        for (List<Job> jobs : byScheme.values()) {
            double warmUp = Double.parseDouble(arguments[1]);
            // A stride that visits the datasets in turn, as their attributes take different paths through the code.
            for (int i = 0; warmUp > 0 && i < 1000; i++) {
                warmUp -= run(jobs.get(i * (FOLDS + 1) % jobs.size()), false);
            }
            for (Job job : jobs) {
                run(job, true);
            }
        }
    }

    /** Returns the CPU seconds, or infinity if the scheme failed. */
    static double run(Job job, boolean save) throws Exception {
        Instances[] sides = trainAndTest(job);
        ByteBuffer out = ByteBuffer.allocate(8 * (sides[1].size() * sides[1].numClasses() + 1));
        try {
            String[] words = Utils.splitOptions(job.scheme);
            Classifier classifier = AbstractClassifier.forName(words[0], Arrays.copyOfRange(words, 1, words.length));
            long start = CLOCK.getCurrentThreadCpuTime();
            classifier.buildClassifier(sides[0]);
            for (Instance row : sides[1]) {
                row.setClassMissing();
                for (double number : classifier.distributionForInstance(row)) {
                    out.putDouble(number);
                }
            }
            double seconds = (CLOCK.getCurrentThreadCpuTime() - start) / 1e9;
            if (save) {
                if (job.fold == 0) {
                    Files.writeString(Path.of(job.output + ".model"), classifier.toString());
                }
                Path partial = Path.of(job.output + "." + ProcessHandle.current().pid());
                Files.write(partial, out.putDouble(seconds).array());
                Files.move(partial, Path.of(job.output), StandardCopyOption.REPLACE_EXISTING);
            }
            return seconds;
        } catch (Exception error) {
            Files.writeString(Path.of(job.output + ".error"), error.toString());
            return Double.POSITIVE_INFINITY;
        }
    }

    static Instances[] trainAndTest(Job job) throws Exception {
        if (!FILES.containsKey(job.file)) {
            FILES.put(job.file, new Instances(Files.newBufferedReader(Path.of(job.file))));
        }
        Instances data = new Instances(FILES.get(job.file));
        data.setClassIndex(job.classIndex);
        Random random = new Random(job.seed);
        data.randomize(random);
        if (data.classAttribute().isNominal()) {
            data.stratify(FOLDS);
        }
        Instances train = null;
        for (int fold = 0; fold <= job.fold; fold++) {
            train = data.trainCV(FOLDS, fold, random);
        }
        Instances test = data.testCV(FOLDS, job.fold);
        train.deleteWithMissingClass();
        test.deleteWithMissingClass();
        return new Instances[] {train, test};
    }
}
