import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import moa.clusterers.AbstractClusterer;

/** Times one of MOA's clusterers. The arguments and the output are those of ../learner. */
final class Learner {
  private final double[][] points;
  private final int window;
  private final int[] classes;
  private final String algorithm;
  private final String options;

  private Learner(String[] args) throws IOException {
    int features = Integer.parseInt(args[2]);
    DoubleBuffer values = ByteBuffer.wrap(Files.readAllBytes(Path.of(args[0]))).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
    points = new double[values.remaining() / features][features];
    for (double[] point : points) {
      values.get(point);
    }
    window = Integer.parseInt(args[3]);
    classes = Arrays.stream(args[4].split(",")).mapToInt(Integer::parseInt).toArray();
    algorithm = args[6];
    options = String.join(" ", Arrays.copyOfRange(args, 7, args.length));
  }

  public static void main(String[] args) throws IOException {
    Learner learner = new Learner(args);
    double seconds = Double.parseDouble(args[5]);
    for (double warmUp = 2 * seconds; warmUp > 0; ) {
      warmUp -= learner.pass(warmUp, null);
    }
    ByteBuffer assignments = ByteBuffer.allocate(Long.BYTES * learner.points.length).order(ByteOrder.LITTLE_ENDIAN);
    double spent = learner.pass(Double.POSITIVE_INFINITY, assignments);
    int passes = 1;
    for (; spent < seconds; passes++) {
      spent += learner.pass(Double.POSITIVE_INFINITY, null);
    }
    Files.write(Path.of(args[1]), assignments.array());
    System.out.println(passes * (double) learner.points.length / spent);
  }

  /** Teaches a new model until the stream or the seconds run out, and returns the CPU time that took. */
  private double pass(double seconds, ByteBuffer assignments) {
    AbstractClusterer model = Moa.create(algorithm, options);
    double spent = 0;
    for (int from = 0; from < points.length && spent < seconds; from += window) {
      List<double[]> rows = Arrays.asList(points).subList(from, Math.min(from + window, points.length));
      double start = threadSeconds();
      rows.forEach(row -> Moa.learn(model, row));
      List<Moa.Prototype> prototypes = Moa.clusters(model, classes[from / window]);
      spent += threadSeconds() - start;
      if (assignments != null) {
        rows.forEach(row -> assignments.putLong(Moa.nearest(prototypes, row)));
      }
    }
    return spent;
  }

  /** Leaves out the threads of the compiler and the garbage collector. */
  private static double threadSeconds() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }
}
