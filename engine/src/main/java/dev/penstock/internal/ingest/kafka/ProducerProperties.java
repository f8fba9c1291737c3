package dev.penstock.internal.ingest.kafka;

import dev.penstock.internal.ingest.config.ClientRole;
import dev.penstock.internal.ingest.config.KafkaPropertyKey;
import dev.penstock.internal.ingest.config.KafkaTable;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.zip.Deflater;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.compress.Compression;

/** A producer's configuration, from a table's settings and our defaults. */
record ProducerProperties(KafkaTable table) {
    private static final Duration DELIVERY_DEADLINE = Duration.ofSeconds(15);
    private static final int LINGER_MILLIS = 5;
    private static final int MAXIMUM_MESSAGE_BYTES = 32 << 20;

    /** Kafka's default for {@code max.message.bytes}. */
    private static final int DEFAULT_TOPIC_BYTES = 1_048_588;

    /** The client splits a batch that is too large for its topic, but reliably only down to this size. */
    private static final int BATCH_BYTES = 64 << 10;

    int maximumMessageBytes() {
        return number(KafkaPropertyKey.MAX_REQUEST_SIZE, MAXIMUM_MESSAGE_BYTES);
    }

    /** The limit of a topic that does not tell its own. */
    int presumedTopicBytes() {
        return number(KafkaPropertyKey.MAX_REQUEST_SIZE, DEFAULT_TOPIC_BYTES);
    }

    /** Whether another definition of the table would make the same producer. */
    boolean matches(KafkaTable other) {
        return definingSettings(other).equals(definingSettings(table));
    }

    /** The room is the size of the largest message that the topic takes. */
    Map<String, Object> all(int roomBytes) {
        Map<String, Object> properties = ClientProperties.admin(table, ClientRole.PRODUCER);
        int lingerMillis = number(KafkaPropertyKey.LINGER_MS, LINGER_MILLIS);
        int requestMillis = number(KafkaPropertyKey.REQUEST_TIMEOUT_MS, (int) ClientProperties.DEADLINE.toMillis());
        int deliveryMillis = number(
                KafkaPropertyKey.DELIVERY_TIMEOUT_MS,
                Math.max((int) DELIVERY_DEADLINE.toMillis(), requestMillis) + lingerMillis);
        properties.put(ProducerConfig.LINGER_MS_CONFIG, lingerMillis);
        properties.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, deliveryMillis);
        // The client demands that one request fits into a delivery.
        properties.put(
                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                Math.max(1, Math.min(requestMillis, deliveryMillis - lingerMillis)));
        properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, ClientProperties.DEADLINE.toMillis());
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, maximumMessageBytes());
        properties.put(
                ProducerConfig.BUFFER_MEMORY_CONFIG, (long) Math.max(maximumMessageBytes(), MAXIMUM_MESSAGE_BYTES));
        int batchBytes = number(KafkaPropertyKey.BATCH_SIZE, BATCH_BYTES);
        properties.put(ProducerConfig.BATCH_SIZE_CONFIG, Math.min(batchBytes, roomBytes));
        properties.put(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG, true);
        if (table.client(ClientRole.PRODUCER)
                .find(KafkaPropertyKey.ENABLE_IDEMPOTENCE)
                .equals(Optional.of("false"))) {
            // Without idempotence, only this keeps a retry from overtaking the next batch.
            properties.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        }
        properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, codec());
        if (level() > 0) {
            properties.put("compression." + codec() + ".level", level());
        }
        return properties;
    }

    Partitioner partitioner() {
        return table.client(ClientRole.PRODUCER)
                .find(KafkaPropertyKey.PARTITIONER)
                .map(name -> Partitioner.valueOf(name.toUpperCase(Locale.ROOT)))
                .orElse(Partitioner.CONSISTENT_RANDOM);
    }

    String codec() {
        return table.compressionCodec()
                .or(() -> table.client(ClientRole.PRODUCER).find(KafkaPropertyKey.COMPRESSION_TYPE))
                .orElse("none");
    }

    /** What the producer compresses its batches with. */
    Compression compression() {
        return switch (level() > 0 ? codec() : "") {
            case "gzip" -> Compression.gzip().level(level()).build();
            case "lz4" -> Compression.lz4().level(level()).build();
            case "zstd" -> Compression.zstd().level(level()).build();
            default -> Compression.of(codec()).build();
        };
    }

    /** The codec's own default unless it is positive. */
    private int level() {
        int level = table.compressionLevel() >= 0
                ? table.compressionLevel()
                : number(KafkaPropertyKey.COMPRESSION_LEVEL, 0);
        return switch (codec()) {
            case "gzip" -> Math.min(level, Deflater.BEST_COMPRESSION);
            case "lz4", "zstd" -> level;
            default -> 0;
        };
    }

    /** All that a producer is made from. */
    private static List<Object> definingSettings(KafkaTable table) {
        return List.of(
                table.brokers(),
                table.topics(),
                table.clientId(ClientRole.PRODUCER),
                table.client(ClientRole.PRODUCER),
                table.compressionCodec(),
                table.compressionLevel());
    }

    private int number(KafkaPropertyKey key, int otherwise) {
        return table.client(ClientRole.PRODUCER)
                .find(key)
                .map(Integer::parseInt)
                .orElse(otherwise);
    }
}
