import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Runs Weka schemes on given folds, for weka_side.py.
 *
 * <p>The argument is a file with a job on each line: an ARFF file, a file of folds, a scheme and an output file,
 * separated by tabs. Each fold is a line of training rows and a line of test rows. The output is big-endian doubles:
 * every test row's class probabilities, then the CPU seconds that this thread spent on slicing, fitting and predicting.
 */
public class CrossValidate {
    public static void main(String[] arguments) throws Exception {
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            String[] job = line.split("\t");
            Instances data = new Instances(Files.newBufferedReader(Path.of(job[0])));
            data.setClassIndex(data.numAttributes() - 1);
            Path partial = Path.of(job[3] + ".part");
            try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(partial)))) {
                run(data, Files.readAllLines(Path.of(job[1])), job[2], out);
            }
            Files.move(partial, Path.of(job[3]));
        }
    }

    static void run(Instances data, List<String> folds, String scheme, DataOutputStream out) throws Exception {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long nanoseconds = 0;
        for (int line = 0; line < folds.size(); line += 2) {
            int[] trainRows = numbers(folds.get(line));
            int[] testRows = numbers(folds.get(line + 1));
            String[] words = Utils.splitOptions(scheme);
            Classifier classifier = AbstractClassifier.forName(words[0], Arrays.copyOfRange(words, 1, words.length));
            double[][] probabilities = new double[testRows.length][];

            long start = clock.getCurrentThreadCpuTime();
            classifier.buildClassifier(slice(data, trainRows));
            int position = 0;
            for (Instance row : slice(data, testRows)) {
                row.setClassMissing();
                probabilities[position++] = classifier.distributionForInstance(row);
            }
            nanoseconds += clock.getCurrentThreadCpuTime() - start;

            for (double[] row : probabilities) {
                for (double probability : row) {
                    out.writeDouble(probability);
                }
            }
        }
        out.writeDouble(nanoseconds / 1e9);
    }

    static int[] numbers(String line) {
        return Arrays.stream(line.split(" ")).mapToInt(Integer::parseInt).toArray();
    }

    static Instances slice(Instances data, int[] rows) {
        Instances part = new Instances(data, rows.length);
        for (int row : rows) {
            part.add(data.instance(row));
        }
        return part;
    }
}
