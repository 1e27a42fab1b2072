import java.util.Arrays;
import java.util.Collections;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;
import weka.experiment.*;
import weka.filters.Filter;
import weka.filters.supervised.attribute.Discretize;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/**
 * Prints what the real Weka does with ARFF files whose class is last. Each argument is one job:
 * "bins FILE" and "imputed-bins FILE" print two lines per numeric attribute, its cut points and its labels;
 * "folds FILE N SEED" and "split FILE PERCENT SEED" print two lines per split of the Experimenter, with the first
 * attribute of the training rows and of the test rows.
 */
public class WekaWitness {
  /** Reports the rows that the Experimenter hands over, in place of evaluating a classifier. */
  public static class Recorder extends ClassifierSplitEvaluator {
    @Override
    public Object[] getResult(Instances train, Instances test) {
      System.out.println(Arrays.toString(train.attributeToDoubleArray(0)));
      System.out.println(Arrays.toString(test.attributeToDoubleArray(0)));
      return new Object[getResultNames().length];
    }
  }

  public static class Discarder extends CSVResultListener {
    @Override
    public void acceptResult(ResultProducer producer, Object[] key, Object[] result) {}
  }

  public static void main(String[] jobs) throws Exception {
    for (String job : jobs) {
      String[] words = job.split(" ");
      Instances data = DataSource.read(words[1]);
      data.setClassIndex(data.numAttributes() - 1);
      if (words[0].endsWith("bins")) {
        printBins(words[0].equals("bins") ? data : filtered(data, new ReplaceMissingValues()));
      } else {
        printSplits(data, words[0].equals("folds"), words[2], Integer.parseInt(words[3]));
      }
    }
  }

  static Instances filtered(Instances data, Filter filter) throws Exception {
    filter.setInputFormat(data);
    return Filter.useFilter(data, filter);
  }

  static void printBins(Instances data) throws Exception {
    Discretize filter = new Discretize();
    Instances binned = filtered(data, filter);
    for (int j = 0; j < data.numAttributes() - 1; j++) {
      double[] cuts = filter.getCutPoints(j);
      System.out.println(Arrays.toString(cuts == null ? new double[0] : cuts));
      System.out.println(Collections.list(binned.attribute(j).enumerateValues()).stream()
          .map(label -> "\"" + label + "\"").toList());
    }
  }

  static void printSplits(Instances data, boolean folds, String size, int seed) throws Exception {
    CrossValidationResultProducer crossValidation = new CrossValidationResultProducer();
    RandomSplitResultProducer split = new RandomSplitResultProducer();
    if (folds) {
      crossValidation.setNumFolds(Integer.parseInt(size));
      crossValidation.setSplitEvaluator(new Recorder());
    } else {
      split.setTrainPercent(Double.parseDouble(size));
      split.setSplitEvaluator(new Recorder());
    }
    ResultProducer producer = folds ? crossValidation : split;
    producer.setInstances(data);
    producer.setResultListener(new Discarder());
    producer.doRun(seed);
  }
}
