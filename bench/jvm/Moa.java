import com.yahoo.labs.samoa.instances.DenseInstance;
import com.yahoo.labs.samoa.instances.Instances;
import com.yahoo.labs.samoa.instances.InstancesHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import moa.cluster.Cluster;
import moa.cluster.Clustering;
import moa.clusterers.AbstractClusterer;
import moa.clusterers.clustream.WithKmeans;
import moa.clusterers.clustree.ClusTree;
import moa.clusterers.denstream.WithDBSCAN;
import moa.clusterers.macro.NonConvexCluster;

/** MOA's clusterers, with the final step that ClusTree and CluStream leave to their user. */
final class Moa {
  private static final int MAX_ITERATIONS = 20;
  private static final InstancesHeader NO_ATTRIBUTES = new InstancesHeader(new Instances("points", List.of(), 0));

  /** A point that stands for a cluster, or for a part of one. */
  record Prototype(double[] center, double weight, int cluster) {}

  private Moa() {}

  static AbstractClusterer create(String algorithm, String options) {
    AbstractClusterer model = switch (algorithm) {
      case "ClusTree" -> new ClusTree();
      case "CluStream" -> new WithKmeans();
      case "DenStream" -> new WithDBSCAN();
      default -> throw new IllegalArgumentException("unknown algorithm " + algorithm);
    };
    model.getOptions().setViaCLIString(options);
    model.prepareForUse();
    return model;
  }

  static void learn(AbstractClusterer model, double[] point) {
    DenseInstance instance = new DenseInstance(1, point);
    if (model instanceof WithDBSCAN) {
      instance.setDataset(NO_ATTRIBUTES); // It copies the header, but never reads it.
    }
    model.trainOnInstanceImpl(instance);
  }

  /** Returns the final clustering. DenStream finds the number of clusters itself. */
  static List<Prototype> clusters(AbstractClusterer model, int k) {
    if (!(model instanceof WithDBSCAN)) {
      return kMeans(microClusters(model), k);
    }
    List<Prototype> prototypes = new ArrayList<>();
    Clustering clusters = model.getClusteringResult();
    for (int c = 0; c < clusters.size(); c++) {
      for (Cluster micro : ((NonConvexCluster) clusters.get(c)).getMicroClusters()) {
        prototypes.add(new Prototype(micro.getCenter(), micro.getWeight(), c));
      }
    }
    return prototypes;
  }

  static List<Prototype> microClusters(AbstractClusterer model) {
    List<Prototype> micros = new ArrayList<>();
    for (Cluster micro : model.getMicroClusteringResult().getClustering()) {
      if (micro.getWeight() > 0) {
        micros.add(new Prototype(micro.getCenter(), micro.getWeight(), micros.size()));
      }
    }
    return micros;
  }

  /** Returns the cluster of the nearest prototype, or -1 if there is none. */
  static int nearest(List<Prototype> prototypes, double[] point) {
    int cluster = -1;
    double least = Double.POSITIVE_INFINITY;
    for (Prototype prototype : prototypes) {
      double distance = squaredDistance(prototype.center(), point);
      if (distance < least) {
        least = distance;
        cluster = prototype.cluster();
      }
    }
    return cluster;
  }

  /** Weighted k-means, which stops once no micro-cluster changes sides. */
  static List<Prototype> kMeans(List<Prototype> micros, int k) {
    List<Prototype> means = seeds(micros, Math.min(k, micros.size()));
    int[] owners = new int[micros.size()];
    boolean changed = !micros.isEmpty();
    for (int iteration = 0; changed && iteration < MAX_ITERATIONS; iteration++) {
      double[][] sums = new double[means.size()][micros.get(0).center().length];
      double[] weights = new double[means.size()];
      changed = false;
      for (int i = 0; i < owners.length; i++) {
        Prototype micro = micros.get(i);
        int owner = nearest(means, micro.center());
        changed |= owner != owners[i];
        owners[i] = owner;
        weights[owner] += micro.weight();
        for (int f = 0; f < sums[owner].length; f++) {
          sums[owner][f] += micro.weight() * micro.center()[f];
        }
      }
      for (int c = 0; c < sums.length; c++) {
        if (weights[c] > 0) {
          for (int f = 0; f < sums[c].length; f++) {
            sums[c][f] /= weights[c];
          }
          means.set(c, new Prototype(sums[c], weights[c], c));
        }
      }
    }
    return means;
  }

  /** Weighted k-means++ seeding. */
  private static List<Prototype> seeds(List<Prototype> micros, int k) {
    Random random = new Random(1);
    List<Prototype> seeds = new ArrayList<>();
    double[] odds = micros.stream().mapToDouble(Prototype::weight).toArray();
    while (seeds.size() < k) {
      double draw = 0;
      for (double odd : odds) {
        draw += odd;
      }
      draw *= random.nextDouble();
      int chosen = 0;
      while (chosen < odds.length - 1 && (draw -= odds[chosen]) > 0) {
        chosen++;
      }
      double[] center = micros.get(chosen).center();
      for (int i = 0; i < odds.length; i++) {
        double odd = micros.get(i).weight() * squaredDistance(micros.get(i).center(), center);
        odds[i] = seeds.isEmpty() ? odd : Math.min(odds[i], odd);
      }
      seeds.add(new Prototype(center, 0, seeds.size()));
    }
    return seeds;
  }

  private static double squaredDistance(double[] a, double[] b) {
    double sum = 0;
    for (int f = 0; f < a.length; f++) {
      sum += (a[f] - b[f]) * (a[f] - b[f]);
    }
    return sum;
  }
}
