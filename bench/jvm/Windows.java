import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import moa.clusterers.AbstractClusterer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Learns and assigns count windows, and emits a window.closed event for each.
 *
 * <p>The store holds what a restart would need: the micro-clusters, and the open window by slot,
 * since Streams may commit after any record. Its cache keeps overwritten slots out of the
 * changelog. The benchmark never restarts, so nothing reads the store back.
 */
final class Windows implements Processor<byte[], double[], String, byte[]> {
  static final String STORE = "state";
  static final String[] FEATURES = {"humidity", "light", "temperature", "voltage"};

  // The ranges of healthy motes stand in for a scaler.
  private static final double[] LOW = {0, 0, 0, 2};
  private static final double[] SPAN = {100, 2000, 50, 1.2};
  private static final int CLUSTERS = 8;
  private static final int MODEL_KEY = -1;

  private final AbstractClusterer model = Moa.create("ClusTree", "-h 4000 -H 4");
  private final List<double[]> open = new ArrayList<>();
  private final Schema schema;
  private final BinaryMessageEncoder<GenericRecord> encoder;
  private final int window;
  private final long records;
  private final CompletableFuture<Double> warmRate;
  private ProcessorContext<String, byte[]> context;
  private KeyValueStore<Integer, byte[]> store;
  private long seen;
  private double halfway;

  Windows(Schema schema, int window, long records, CompletableFuture<Double> warmRate) {
    this.schema = schema;
    this.encoder = new BinaryMessageEncoder<>(GenericData.get(), schema);
    this.window = window;
    this.records = records;
    this.warmRate = warmRate;
  }

  @Override
  public void init(ProcessorContext<String, byte[]> context) {
    this.context = context;
    this.store = context.getStateStore(STORE);
  }

  @Override
  public void process(Record<byte[], double[]> record) {
    double[] point = record.value();
    Arrays.setAll(point, f -> Double.isNaN(point[f]) ? 0.5 : (point[f] - LOW[f]) / SPAN[f]);
    ByteBuffer slot = ByteBuffer.allocate(Long.BYTES + Double.BYTES * point.length).putLong(++seen);
    slot.asDoubleBuffer().put(point);
    store.put(open.size(), slot.array());
    open.add(point);
    Moa.learn(model, point);
    if (open.size() == window || seen == records) {
      context.forward(new Record<>("intel", closeWindow(), record.timestamp()));
    }
    if (seen == records / 2) {
      halfway = processSeconds();
    } else if (seen == records) {
      warmRate.complete((records - records / 2) / (processSeconds() - halfway));
    }
  }

  private byte[] closeWindow() {
    List<Moa.Prototype> micros = Moa.microClusters(model);
    save(micros);
    List<Moa.Prototype> clusters = Moa.kMeans(micros, CLUSTERS);
    long[] sizes = new long[clusters.size()];
    open.forEach(point -> sizes[Moa.nearest(clusters, point)]++);
    GenericRecord event = new GenericRecordBuilder(schema)
        .set("id", Long.toString(seen)).set("type", "window.closed").set("model", "intel")
        .set("window", (seen + window - 1) / window).set("records", (long) open.size())
        .set("clusters", clusters.stream().map(cluster -> describe(cluster, sizes[cluster.cluster()])).toList())
        .build();
    open.clear();
    try {
      return encoder.encode(event).array();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void save(List<Moa.Prototype> micros) {
    ByteBuffer state = ByteBuffer.allocate(Long.BYTES + micros.size() * Double.BYTES * (1 + FEATURES.length)).putLong(seen);
    for (Moa.Prototype micro : micros) {
      state.putDouble(micro.weight());
      Arrays.stream(micro.center()).forEach(state::putDouble);
    }
    store.put(MODEL_KEY, state.array());
  }

  private GenericRecord describe(Moa.Prototype cluster, long size) {
    Map<String, Double> center = new HashMap<>();
    for (int f = 0; f < FEATURES.length; f++) {
      center.put(FEATURES[f], LOW[f] + SPAN[f] * cluster.center()[f]);
    }
    return new GenericRecordBuilder(schema.getField("clusters").schema().getTypes().get(1).getElementType())
        .set("cluster_id", (long) cluster.cluster()).set("center", center).set("size", size).build();
  }

  private static double processSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
  }
}
