package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_STRING_SIZE;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.client.TopicWriter;
import dev.penstock.internal.ingest.config.ClientRole;
import dev.penstock.internal.ingest.config.KafkaTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** After an outage it is replaced, since Kafka's producer may refuse all further work. */
final class KafkaMessageWriter implements TopicWriter {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaMessageWriter.class);

    private static final Duration CHECKPOINT_INTERVAL = Duration.ofMillis(100);
    private static final int UNKNOWN_BYTES = Integer.MAX_VALUE;

    private final KafkaTable table;
    private final String topic;
    private final ProducerProperties properties;
    private final Partitioner partitioner;
    private final Map<String, Object> overrides;
    private volatile @Nullable KafkaProducer<byte[], byte[]> producer;

    /** Null where the topic must be asked. */
    private volatile @Nullable TopicMessageLimits rules;

    private volatile boolean spent;

    /** The overrides win over the properties that the table gives its producer. */
    KafkaMessageWriter(KafkaTable table, Map<String, Object> overrides) {
        this.overrides = overrides;
        this.table = table;
        this.topic = table.topics().get(0);
        this.properties = new ProducerProperties(table);
        this.partitioner = properties.partitioner();
    }

    boolean serves(KafkaTable present) {
        return !spent && properties.matches(present);
    }

    /** Connecting may wait for a token, so it holds no lock that closing needs. */
    KafkaProducer<byte[], byte[]> producer() {
        KafkaProducer<byte[], byte[]> present = producer;
        return present == null ? producer(properties.all(limit().bytes())) : present;
    }

    private synchronized KafkaProducer<byte[], byte[]> producer(Map<String, Object> configuration) {
        if (spent) {
            throw new KafkaException("The producer has been closed");
        }
        if (producer == null) {
            configuration.putAll(overrides);
            producer = new KafkaProducer<>(configuration, new ByteArraySerializer(), new ByteArraySerializer());
        }
        return producer;
    }

    @Override
    public void requireWithinSizeLimit(Iterable<OutgoingMessage> messages, long largestBytes) {
        if (largestBytes > properties.maximumMessageBytes()) {
            throw new DataException(
                    TOO_LARGE_STRING_SIZE,
                    "A message of %d bytes is too large for topic %s, since the producer takes %d before compression. Make the rows smaller, lower kafka_max_rows_per_message, or raise the producer's message_max_bytes"
                            .formatted(largestBytes, topic, properties.maximumMessageBytes()));
        }
        if (limit().alwaysFits(largestBytes)) {
            return;
        }
        for (OutgoingMessage message : messages) {
            if (!limit().alwaysFits(message.sizeBytes()) && limit().measure(message) > limit().bytes()) {
                // The topic's limit may have been raised since it was asked for.
                forgetRules();
                requireWithinSizeLimit(message, limit());
            }
        }
    }

    private void requireWithinSizeLimit(OutgoingMessage message, MessageSizeLimit present) {
        int size = present.measure(message);
        if (size > present.bytes()) {
            throw new DataException(
                    TOO_LARGE_STRING_SIZE,
                    "A message of %d bytes, after any compression, is too large for topic %s, which takes %d. Make the rows smaller, lower kafka_max_rows_per_message, set kafka_compression_codec, or raise the topic's max.message.bytes"
                            .formatted(size, topic, present.bytes()));
        }
    }

    @Override
    public void requireAcceptable(
            Iterable<OutgoingMessage> messages, long largestBytes, List<OutgoingMessage> extremes) {
        if (limit().bytes() == UNKNOWN_BYTES && largestBytes > properties.presumedTopicBytes()) {
            // The topic may have been created since.
            forgetRules();
        }
        requireWithinSizeLimit(messages, largestBytes);
        TopicMessageLimits known = rules();
        MessageSizeLimit presumed = new MessageSizeLimit(
                properties.presumedTopicBytes(), known.size().codecs());
        long nowMillis = System.currentTimeMillis();
        try {
            extremes.forEach(message -> known.require(message, topic, nowMillis));
            if (known.size().bytes() != UNKNOWN_BYTES || presumed.alwaysFits(largestBytes)) {
                return;
            }
            for (OutgoingMessage message : messages) {
                if (!presumed.alwaysFits(message.sizeBytes()) && presumed.measure(message) > presumed.bytes()) {
                    throw new DataException(
                            TOO_LARGE_STRING_SIZE,
                            "A message may be too large for topic %s, whose limit Kafka does not tell, so that %d bytes are presumed. Create the topic, grant DescribeConfigs on it, or give its limit as the producer's message_max_bytes"
                                    .formatted(topic, presumed.bytes()));
                }
            }
        } catch (DataException e) {
            forgetRules();
            throw e;
        }
    }

    /** The topic is asked again before the next message, since its config may have changed. */
    void forgetRules() {
        rules = null;
    }

    private MessageSizeLimit limit() {
        return rules().size();
    }

    private TopicMessageLimits rules() {
        TopicMessageLimits known = rules;
        if (known == null) {
            known = askRules();
            rules = known;
        }
        return known;
    }

    /** Where Kafka does not tell the topic's limit, the broker's answer to each message decides. */
    private TopicMessageLimits askRules() {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Admin admin;
        try {
            admin = Admin.create(ClientProperties.admin(table, ClientRole.PRODUCER));
        } catch (KafkaException e) {
            throw RealKafkaCluster.failure(table, e);
        }
        try {
            Config config = requireNonNull(
                    admin.describeConfigs(List.of(resource)).all().get().get(resource));
            return rulesOf(config);
        } catch (ExecutionException e) {

            if (!(e.getCause() instanceof AuthorizationException
                    || e.getCause() instanceof UnknownTopicOrPartitionException
                    || e.getCause() instanceof UnsupportedVersionException)) {
                throw RealKafkaCluster.failure(table, Objects.requireNonNullElse(e.getCause(), e));
            }
            LOG.debug("Kafka does not tell the largest message of topic {}", topic, e);
            return rulesOf(new Config(List.of()));
        } catch (InterruptedException e) {
            throw interrupted(e);
        } finally {
            admin.close(Duration.ofMillis(1));
        }
    }

    private TopicMessageLimits rulesOf(Config config) {
        List<Compression> codecs = new ArrayList<>(List.of(properties.compression()));
        String stored = value(config, TopicConfig.COMPRESSION_TYPE_CONFIG).orElse("producer");
        if (!stored.equals("producer") && !stored.equals(properties.codec())) {
            codecs.add(Compression.of(stored.equals("uncompressed") ? "none" : stored)
                    .build());
        }
        Optional<String> bytes = value(config, TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
        return new TopicMessageLimits(
                new MessageSizeLimit(bytes.map(Integer::parseInt).orElse(UNKNOWN_BYTES), codecs),
                value(config, TopicConfig.CLEANUP_POLICY_CONFIG)
                        .orElse("")
                        .contains(TopicConfig.CLEANUP_POLICY_COMPACT),
                timestampBound(config, TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG),
                timestampBound(config, TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG));
    }

    /** A topic that stamps messages itself has no bounds. */
    private static long timestampBound(Config config, String name) {
        return value(config, TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG)
                .filter("CreateTime"::equals)
                .flatMap(unused -> value(config, name))
                .map(Long::parseLong)
                .orElse(Long.MAX_VALUE);
    }

    private static Optional<String> value(Config config, String name) {
        return Optional.ofNullable(config.get(name)).map(ConfigEntry::value);
    }

    @Override
    public void send(Iterable<OutgoingMessage> messages, Runnable checkpoint) {
        Optional<RecordMetadata> unused = sendAll(messages, checkpoint);
    }

    /** Returns where the message lies that was acknowledged last. */
    Optional<RecordMetadata> sendAll(Iterable<OutgoingMessage> messages, Runnable checkpoint) {
        AtomicReference<@Nullable RecordMetadata> last = new AtomicReference<>();
        AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        Semaphore answers = new Semaphore(0);
        Callback answer = (stored, refusal) -> {
            // The broker's reason goes to one message, and the others of its batch get a failure that says nothing.
            if (refusal != null && !failure.compareAndSet(null, refusal) && isInvalid(refusal)) {
                failure.set(refusal);
            }
            last.lazySet(stored);
            answers.release();
        };
        try {
            KafkaProducer<byte[], byte[]> client = producer();
            int partitions = client.partitionsFor(topic).size();
            int sent = 0;
            for (Iterator<OutgoingMessage> rest = messages.iterator();
                    rest.hasNext() && failure.get() == null;
                    sent++) {
                Future<?> unused = client.send(record(rest.next(), partitions), answer);
            }
            // The client answers for every message within the delivery's deadline.
            while (!(failure.get() instanceof TimeoutException)
                    && !answers.tryAcquire(sent, CHECKPOINT_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                checkpoint.run();
            }
        } catch (KafkaException | IllegalStateException e) {
            failure.compareAndSet(null, e);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
        Exception first = failure.get();
        if (first != null) {
            throw explain(first);
        }
        return Optional.ofNullable(last.get());
    }

    private ProducerRecord<byte[], byte[]> record(OutgoingMessage message, int partitions) {
        byte[] key = message.key() == null ? null : message.key().array();
        Integer partition = partitioner.partition(Objects.requireNonNullElse(key, Bytes.EMPTY.array()), partitions);
        byte[] value = message.value().array();
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, partition, message.timestampMillis(), key, value);
        for (Message.Header header : message.headers()) {
            record.headers().add(header.name(), header.value().array());
        }
        return record;
    }

    private static boolean isInvalid(Exception failure) {
        return failure instanceof InvalidRecordException || failure instanceof InvalidTimestampException;
    }

    private PenstockException explain(Exception failure) {
        if (failure instanceof RecordTooLargeException) {
            forgetRules();
            return new DataException(
                    TOO_LARGE_STRING_SIZE, "A message is too large for topic " + topic + ": " + failure.getMessage());
        }
        if (isInvalid(failure)) {
            forgetRules();
            return new DataException(INCORRECT_DATA, "Topic " + topic + " refuses a message: " + failure.getMessage());
        }
        close();
        return failure instanceof TimeoutException
                ? new PenstockException(
                        NETWORK_ERROR,
                        "Kafka at %s did not take the messages in time. Check that its brokers are up and that topic %s exists: %s"
                                .formatted(String.join(",", table.brokers()), topic, failure.getMessage()),
                        failure)
                : RealKafkaCluster.failure(table, failure);
    }

    static PenstockException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new PenstockException(QUERY_WAS_CANCELLED, "Interrupted while waiting for Kafka", cause);
    }

    /** What has not been acknowledged fails at once. */
    synchronized void close() {
        spent = true;
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
    }
}
