package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.ACCESS_DENIED;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.ingest.client.OutboxProducer;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.config.ClientRole;
import dev.penstock.internal.ingest.config.KafkaTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An outbox's producer over Kafka's client. Besides messages, a transaction can hold only a group's offsets. So the last
 * batch is recorded as the metadata of an offset in the topic's first partition, for a group that has no members.
 */
final class KafkaOutboxProducer implements OutboxProducer {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaOutboxProducer.class);
    private static final Duration COMPLETION_PAUSE = Duration.ofMillis(2);
    private static final int MOST_COMPLETION_CHECKS = 500;

    private final KafkaTable table;
    private final String id;
    private final Runnable onRefusal;
    private final TopicPartition firstPartition;
    private final KafkaMessageWriter writer;
    private volatile @Nullable Admin admin;

    /** The callback runs when the topic has refused a message that was thought to be acceptable. */
    KafkaOutboxProducer(KafkaTable table, String id, Runnable onRefusal) {
        this.table = table;
        this.id = id;
        this.onRefusal = onRefusal;
        this.firstPartition = new TopicPartition(table.topics().get(0), 0);
        this.writer = new KafkaMessageWriter(
                table,
                table.sendsExactlyOnce()
                        ? Map.of(
                                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                                id,
                                ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
                                true)
                        : Map.of());
    }

    @Override
    public Optional<String> start() {
        if (!table.sendsExactlyOnce()) {
            return Optional.empty();
        }
        try {
            writer.producer().initTransactions();
            admin = Admin.create(ClientProperties.admin(table, ClientRole.PRODUCER));
            return recordedBatch();
        } catch (KafkaException | IllegalStateException e) {
            throw explain(RealKafkaCluster.failure(table, e));
        }
    }

    /** Unlike the admin client, a consumer waits for an offset whose transaction is still being completed. */
    private Optional<String> recordedBatch() {
        Map<String, Object> properties = ClientProperties.admin(table, ClientRole.PRODUCER);
        properties.put(ConsumerConfig.GROUP_ID_CONFIG, id);
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            return Optional.ofNullable(
                            consumer.committed(Set.of(firstPartition)).get(firstPartition))
                    .map(OffsetAndMetadata::metadata);
        }
    }

    @Override
    public void send(List<OutgoingMessage> messages, String lastBatch) {
        try {
            if (table.sendsExactlyOnce()) {
                sendInTransaction(messages, lastBatch);
            } else {
                writer.send(messages, () -> {});
            }
        } catch (DataException e) {
            onRefusal.run();
            throw e;
        } catch (PenstockException e) {
            throw explain(e);
        } catch (KafkaException | IllegalStateException e) {
            throw explain(RealKafkaCluster.failure(table, e));
        }
    }

    private void sendInTransaction(List<OutgoingMessage> messages, String lastBatch) {
        KafkaProducer<byte[], byte[]> producer = writer.producer();
        producer.beginTransaction();
        try {
            // The offset comes first, so that no message is written in vain where the group is denied. It needs the
            // topic.
            producer.partitionsFor(firstPartition.topic());
            producer.sendOffsetsToTransaction(Map.of(firstPartition, new OffsetAndMetadata(0, lastBatch)), group());
            writer.send(messages, () -> {});
        } catch (DataException e) {
            // An open transaction would hold up the topic's readers until the next attempt.
            producer.abortTransaction();
            throw e;
        }
        producer.commitTransaction();
        awaitCompletion();
    }

    /** Only a member can get this from a consumer, and the group has none. */
    @SuppressWarnings("removal")
    private ConsumerGroupMetadata group() {
        return new ConsumerGroupMetadata(id);
    }

    /** Kafka acknowledges a commit before readers can see its messages. Those who wait for the outbox expect to see them. */
    private void awaitCompletion() {
        Admin client = requireNonNull(admin);
        try {
            for (int check = 0;
                    check < MOST_COMPLETION_CHECKS
                            && client.describeTransactions(List.of(id))
                                            .description(id)
                                            .get()
                                            .state()
                                    == TransactionState.PREPARE_COMMIT;
                    check++) {
                Threads.sleep(COMPLETION_PAUSE);
            }
        } catch (ExecutionException e) {
            LOG.debug("Kafka does not tell whether transaction {} is complete", id, e);
        } catch (InterruptedException e) {
            throw KafkaMessageWriter.interrupted(e);
        }
    }

    private PenstockException explain(PenstockException failure) {
        if (!table.sendsExactlyOnce()
                || Throwables.getCausalChain(failure).stream().noneMatch(KafkaOutboxProducer::deniesTransactions)) {
            return failure;
        }
        return new PenstockException(
                ACCESS_DENIED,
                ("Kafka denies the transactions that make a view into %1$s exactly once (%2$s). Grant its Kafka user Write on the"
                                + " transactional ids and Read on the groups that start with penstock-outbox-, and Write and Read on the topic."
                                + " Or accept repeats after a crash: ALTER TABLE %1$s MODIFY SETTING kafka_delivery_guarantee = 'at_least_once'")
                        .formatted(
                                table.table().name(),
                                Throwables.getRootCause(failure).getMessage()),
                failure);
    }

    private static boolean deniesTransactions(Throwable cause) {
        return cause instanceof AuthorizationException || cause instanceof UnsupportedVersionException;
    }

    @Override
    public boolean serves(KafkaTable present) {
        return writer.serves(present) && present.sendsExactlyOnce() == table.sendsExactlyOnce();
    }

    @Override
    public void close() {
        writer.close();
        Admin client = admin;
        if (client != null) {
            client.close(Duration.ofMillis(1));
        }
    }
}
