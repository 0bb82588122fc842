import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.util.Utf8;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.Stores;

/**
 * Clusters the Intel log from Kafka to Kafka, exactly once, with Kafka Streams and ClusTree.
 *
 * <p>Arguments: BROKERS GROUP TOPIC avro|json WINDOW RECORDS. It runs in the repository's root,
 * writes to GROUP-events, and prints its records per CPU-second over the second half of the input.
 */
final class Service {
  private Service() {}

  public static void main(String[] args) throws IOException {
    Schema events = new Schema.Parser().parse(new File("schemas/event.avsc"));
    CompletableFuture<Double> warmRate = new CompletableFuture<>();
    Topology topology = new Topology()
        .addSource("readings", new ByteArrayDeserializer(), args[3].equals("json") ? json() : avro(), args[2])
        .addProcessor("windows", () -> new Windows(events, Integer.parseInt(args[4]), Long.parseLong(args[5]), warmRate), "readings")
        .addStateStore(
            Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(Windows.STORE), Serdes.Integer(), Serdes.ByteArray()).withCachingEnabled(),
            "windows")
        .addSink("events", args[1] + "-events", new StringSerializer(), new ByteArraySerializer(), "windows");

    Properties settings = new Properties();
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, args[0]);
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, args[1]);
    settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, Duration.ofSeconds(1).toMillis());
    try (KafkaStreams streams = new KafkaStreams(topology, settings)) {
      streams.setUncaughtExceptionHandler(error -> {
        warmRate.completeExceptionally(error);
        return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
      });
      streams.start();
      System.out.println(warmRate.join());
    }
  }

  private static Deserializer<double[]> avro() throws IOException {
    Schema schema = new Schema.Parser().parse(new File("schemas/reading.avsc"));
    BinaryMessageDecoder<GenericRecord> decoder = new BinaryMessageDecoder<>(new GenericData().setFastReaderEnabled(true), schema);
    Utf8[] names = Arrays.stream(Windows.FEATURES).map(Utf8::new).toArray(Utf8[]::new);
    return (topic, message) -> {
      try {
        Map<?, ?> values = (Map<?, ?>) decoder.decode(message).get("values");
        double[] reading = new double[names.length];
        Arrays.setAll(reading, f -> values.get(names[f]) instanceof Double value ? value : Double.NaN);
        return reading;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  private static Deserializer<double[]> json() {
    ObjectMapper mapper = new ObjectMapper();
    return (topic, message) -> {
      try {
        JsonNode fields = mapper.readTree(message);
        double[] reading = new double[Windows.FEATURES.length];
        Arrays.setAll(reading, f -> fields.path(Windows.FEATURES[f]).asDouble(Double.NaN));
        return reading;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }
}
