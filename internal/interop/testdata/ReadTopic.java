import io.cloudevents.CloudEvent;
import io.cloudevents.kafka.CloudEventDeserializer;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Reads topics with Kafka's Java client, the CloudEvents SDK and Apache Avro, and prints a line of
 * JSON per committed message. Its arguments are the broker, then each topic with its .avsc file.
 */
public final class ReadTopic {
    private ReadTopic() {}

    public static void main(String[] args) throws IOException {
        Map<String, Object> settings = Map.of("bootstrap.servers", args[0], "isolation.level", "read_committed");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer())) {
            for (int i = 1; i < args.length; i += 2) {
                read(consumer, args[i], new Schema.Parser().parse(new File(args[i + 1])));
            }
        }
    }

    private static void read(KafkaConsumer<String, byte[]> consumer, String topic, Schema schema) throws IOException {
        // This decoder refuses a message unless it begins with the schema's fingerprint.
        var decoder = new BinaryMessageDecoder<Object>(GenericData.get(), schema);
        List<TopicPartition> partitions =
                consumer.partitionsFor(topic).stream().map(p -> new TopicPartition(topic, p.partition())).toList();
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        while (partitions.stream().anyMatch(p -> consumer.position(p) < ends.get(p))) {
            for (ConsumerRecord<String, byte[]> message : consumer.poll(Duration.ofMillis(200))) {
                System.out.println(json(describe(message, decoder)));
            }
        }
    }

    private static Map<String, Object> describe(ConsumerRecord<String, byte[]> message, BinaryMessageDecoder<Object> decoder)
            throws IOException {
        if (message.headers().lastHeader("ce_specversion") == null) {
            return Map.of("topic", message.topic(), "key", message.key(), "data", json(decoder.decode(message.value())));
        }
        try (var deserializer = new CloudEventDeserializer()) {
            CloudEvent event = deserializer.deserialize(message.topic(), message.headers(), message.value());
            byte[] data = event.getData().toBytes();
            return Map.of(
                    "topic", message.topic(), "key", message.key(),
                    "specversion", event.getSpecVersion().toString(), "id", event.getId(), "type", event.getType(),
                    "source", event.getSource().getPath(), "time", event.getTime().toInstant().toString(),
                    "subject", event.getSubject() == null ? "" : event.getSubject(),
                    "data", switch (event.getDataContentType()) {
                        case "application/avro" -> json(decoder.decode(data));
                        case "application/json" -> new String(data, StandardCharsets.UTF_8);
                        default -> throw new IOException("content type " + event.getDataContentType());
                    });
        }
    }

    private static String json(Object datum) {
        return GenericData.get().toString(datum);
    }
}
