import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

/**
 * Arguments: ARFF files whose last two attributes are the class and the fold.
 * Prints a line a file: accuracy, rules and CPU seconds of fitting, as means over the folds.
 */
public class JRipFolds {
    public static void main(String[] paths) throws Exception {
        var clock = ManagementFactory.getThreadMXBean();
        for (String path : paths) {
            var job = new Instances(Files.newBufferedReader(Path.of(path)));
            double[] folds = job.attributeToDoubleArray(job.numAttributes() - 1);
            job.deleteAttributeAt(job.numAttributes() - 1);
            job.setClassIndex(job.numAttributes() - 1);
            double count = java.util.Arrays.stream(folds).max().orElseThrow() + 1;
            double accuracy = 0, rules = 0, seconds = 0;
            for (int fold = 0; fold < count; fold++) {
                Instances train = new Instances(job, 0), test = new Instances(job, 0);
                for (int row = 0; row < folds.length; row++) {
                    (folds[row] == fold ? test : train).add(job.instance(row));
                }
                var model = new JRip();
                long start = clock.getCurrentThreadCpuTime();
                model.buildClassifier(train);
                seconds += (clock.getCurrentThreadCpuTime() - start) / 1e9;
                rules += model.getRuleset().size();
                for (int row = 0; row < test.numInstances(); row++) {
                    var held = test.instance(row);
                    if (model.classifyInstance(held) == held.classValue()) {
                        accuracy += 1.0 / test.numInstances();
                    }
                }
            }
            System.out.println(accuracy / count + " " + rules / count + " " + seconds / count);
        }
    }
}
