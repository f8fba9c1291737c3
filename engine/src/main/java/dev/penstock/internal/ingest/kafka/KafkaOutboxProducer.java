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
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An outbox's producer over Kafka's client. Besides messages, a transaction can hold only a group's offsets. So its id is
 * recorded as the metadata of an offset in the topic's first partition, for a group that has no members.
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
    public void start() {
        ifTransactional(() -> {
            writer.producer().initTransactions();
            admin = Admin.create(ClientProperties.admin(table, ClientRole.PRODUCER));
        });
    }

    /** At least once, messages are sent again without a question. */
    @Override
    public Outcome outcomeOf(PreparedTransaction transaction) {
        return table.sendsExactlyOnce()
                ? explained(() -> new TransactionProbe(table, id, firstPartition).outcomeOf(transaction))
                : Outcome.ABORTED;
    }

    @Override
    public PreparedTransaction.SentMessage send(UUID transaction, List<OutgoingMessage> messages) {
        ifTransactional(() -> {
            KafkaProducer<byte[], byte[]> producer = writer.producer();
            producer.beginTransaction();
            // The offset comes first, so that no message is written in vain where the group is denied. It needs the
            // topic.
            producer.partitionsFor(firstPartition.topic());
            producer.sendOffsetsToTransaction(
                    Map.of(firstPartition, new OffsetAndMetadata(0, transaction.toString())), group());
        });
        try {
            RecordMetadata last =
                    explained(() -> writer.sendAll(messages, () -> {}).orElseThrow());
            return new PreparedTransaction.SentMessage(last.partition(), last.offset(), last.timestamp());
        } catch (DataException e) {
            onRefusal.run();
            // An open transaction would hold up the topic's readers until the next attempt.
            abort();
            throw e;
        }
    }

    @Override
    public void commit() {
        ifTransactional(() -> {
            writer.producer().commitTransaction();
            awaitCompletion();
        });
    }

    @Override
    public void abort() {
        ifTransactional(() -> writer.producer().abortTransaction());
    }

    private void ifTransactional(Runnable call) {
        if (table.sendsExactlyOnce()) {
            explained(() -> {
                call.run();
                return true;
            });
        }
    }

    private <T> T explained(Supplier<T> call) {
        try {
            return call.get();
        } catch (PenstockException e) {
            throw explain(e);
        } catch (KafkaException | IllegalStateException e) {
            throw explain(RealKafkaCluster.failure(table, e));
        }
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
