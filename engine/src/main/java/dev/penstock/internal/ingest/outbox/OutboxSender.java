package dev.penstock.internal.ingest.outbox;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.FailureLog;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.ingest.client.OutboxProducer;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.client.Producers;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.write.OutboxBacklog;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import dev.penstock.spi.Host;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's work on one outbox. One thread steps it, and any may close it.
 *
 * <p>Batches are sent in the order of their commits. A Kafka transaction takes the oldest, and the store records it as
 * prepared before Kafka commits it. A second commit in the store then removes the batches. So a batch that no prepared
 * transaction holds is unsent, whatever Kafka remembers. Only for a prepared one that is left over is Kafka asked.
 */
public final class OutboxSender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OutboxSender.class);
    private static final Duration OUTAGE_PAUSE = Duration.ofMillis(500);
    private static final Duration REFUSAL_PAUSE = Duration.ofSeconds(5);

    private final UUID id;
    private final QueryEnvironment environment;
    private final Producers producers;
    private final KafkaConfig config;
    private final OutboxCommits commits;
    private final FailureLog failures;
    private volatile @Nullable OutboxProducer producer;
    private volatile boolean closed;
    private Instant nextAttempt = Instant.MIN;

    public OutboxSender(UUID id, QueryEnvironment environment, Producers producers, KafkaConfig config) {
        this.id = id;
        this.environment = environment;
        this.producers = producers;
        this.config = config;
        this.commits = new OutboxCommits(id, environment.transactions());
        this.failures = new FailureLog(LOG, "Outbox " + id, environment.clock());
    }

    /** Sends one transaction at most. A step that leaves work to do has made a commit, or has failed. */
    public void step() {
        OutboxBacklog backlog =
                OutboxBacklog.find(id, environment.transactions().latest()).orElse(null);
        if (backlog == null || closed || !environment.transactions().outage().isZero()) {
            closeProducer();
        } else if (!backlog.outbox().sender().equals(backlog.snapshot().hostId())) {
            closeProducer();
            takeOverIfAbandoned(backlog);
        } else if (!backlog.outbox().isCurrentIn(backlog.snapshot())) {
            followTable(backlog.outbox(), backlog.snapshot());
        } else if (backlog.batches().isEmpty()) {
            if (!isWrittenTo(backlog.outbox(), backlog.snapshot())) {
                removeIfEmpty();
            }
        } else if (backlog.failure().isEmpty() || !environment.clock().instant().isBefore(nextAttempt)) {
            attempt(backlog);
        }
    }

    /** A node that lacks the table can use the outbox's copy, if that names the same brokers and topic here. */
    private void takeOverIfAbandoned(OutboxBacklog backlog) {
        Outbox outbox = backlog.outbox();
        Snapshot snapshot = backlog.snapshot();
        Optional<Host> sender = snapshot.get(StoreKey.HOSTS.child(outbox.sender()));
        if (backlog.batches().isEmpty()) {
            if (sender.isEmpty()) {
                removeIfEmpty();
            }
        } else if (sender.filter(environment.transactions()::isLive).isEmpty()) {
            Stream.concat(
                            snapshot.catalog().tablesEvenIfDetached().stream().filter(outbox::belongsTo),
                            Stream.of(outbox.table()))
                    .filter(table -> writesHere(table, snapshot))
                    .findFirst()
                    .ifPresent(table -> replace(outbox, Outbox.of(id, outbox.topic(), table, snapshot)));
        }
    }

    /** An ALTER can mend a password or the brokers. The messages keep their topic, so one that changes it is not followed. */
    private void followTable(Outbox outbox, Snapshot snapshot) {
        Table table = snapshot.table(outbox.table().id())
                .filter(present -> KafkaTable.find(present, snapshot, config)
                        .filter(kafka -> kafka.topics().equals(List.of(outbox.topic())))
                        .isPresent())
                .orElse(outbox.table());
        replace(outbox, Outbox.of(id, outbox.topic(), table, snapshot));
    }

    private boolean isWrittenTo(Outbox outbox, Snapshot snapshot) {
        return snapshot.table(outbox.table().id())
                .filter(table -> snapshot.catalog().find(table.name()).isPresent() && writesHere(table, snapshot))
                .isPresent();
    }

    private boolean writesHere(Table table, Snapshot snapshot) {
        return KafkaTable.find(table, snapshot, config)
                .filter(kafka -> kafka.outboxId(snapshot).equals(id))
                .isPresent();
    }

    private void attempt(OutboxBacklog backlog) {
        PreparedTransaction leftOver = backlog.outbox().prepared();
        try {
            KafkaTable table = KafkaTable.of(backlog.outbox().table(), backlog.snapshot(), config);
            if (leftOver == null) {
                sendNext(producer(table));
            } else {
                recover(leftOver, backlog, table);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            closeProducer();
            if (!closed) {
                recordFailure(backlog, e);
            }
        }
    }

    private OutboxProducer producer(KafkaTable table) {
        OutboxProducer present = producer;
        if (present != null && present.serves(table)) {
            return present;
        }
        closeProducer();
        OutboxProducer fresh = producers.forOutbox(table, Outbox.transactionalId(id));
        producer = fresh;
        if (closed) {
            throw PenstockException.shuttingDown();
        }
        fresh.start();
        return fresh;
    }

    private List<OutgoingMessage> messagesOf(Part batch) {
        try (PinnedFile file = environment.parts().open(batch)) {
            return OutboxRows.read(file.path());
        }
    }

    private void sendNext(OutboxProducer started) {
        List<Part> batches = new ArrayList<>();
        List<OutgoingMessage> messages = new ArrayList<>();
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            Iterator<Part> rest = OutboxBacklog.find(id, pin.snapshot())
                    .map(OutboxBacklog::batches)
                    .orElse(List.of())
                    .iterator();
            for (long sizeBytes = 0; rest.hasNext() && sizeBytes < OutboxRows.BATCH_BYTES; ) {
                Part batch = rest.next();
                batches.add(batch);
                for (OutgoingMessage message : messagesOf(batch)) {
                    messages.add(message);
                    sizeBytes += message.sizeBytes();
                }
            }
        }
        if (batches.isEmpty()) {
            return;
        }
        UUID transaction = UUID.randomUUID();
        PreparedTransaction prepared = new PreparedTransaction(
                transaction, batches.get(batches.size() - 1).lastBlock(), started.send(transaction, messages), false);
        if (commits.prepare(prepared, batches)) {
            started.commit();
            failures.ended("Its messages are being sent again");
            commits.conclude(prepared, true);
        } else {
            started.abort();
        }
    }

    /** The outcome is final only for a producer that has started after the transaction was prepared. */
    private void recover(PreparedTransaction leftOver, OutboxBacklog backlog, KafkaTable table) {
        closeProducer();
        OutboxProducer.Outcome outcome = producer(table).outcomeOf(leftOver);
        if (outcome == OutboxProducer.Outcome.UNKNOWN
                && !backlog.batchesOf(leftOver).isEmpty()) {
            if (!leftOver.inDoubt()) {
                commits.markInDoubt(leftOver);
            }
            throw new PenstockException(
                    FailureKind.USER, ErrorCode.ABORTED, ResolveOutboxCommand.advice(backlog, leftOver), null);
        }
        commits.conclude(leftOver, outcome == OutboxProducer.Outcome.COMMITTED);
    }

    private void recordFailure(OutboxBacklog backlog, Throwable failure) {
        Outbox outbox = backlog.outbox();
        FailureKind kind = FailureKind.of(failure);
        boolean refused = kind == FailureKind.USER || kind == FailureKind.DATA;
        String error = (failure instanceof PenstockException ? failure.getMessage() : failure.toString())
                + (kind == FailureKind.DATA
                        ? ". Change the topic's config, or discard the message with ALTER TABLE system.kafka_outbox DELETE WHERE ..."
                        : "");
        nextAttempt = environment.clock().instant().plus(refused ? REFUSAL_PAUSE : OUTAGE_PAUSE);
        failures.failed("Cannot send the messages for " + outbox.table().name() + ": " + error, failure);
        Outbox.Failure latest =
                new Outbox.Failure(error, refused, backlog.batches().get(0).id());
        if (!latest.equals(outbox.failure())) {
            replace(outbox, outbox.withFailure(latest));
        }
    }

    /**
     * Keeps the transaction that is prepared by now. Does nothing if another node has taken over, or a newer copy of the
     * table has been stored.
     */
    private void replace(Outbox seen, Outbox next) {
        environment
                .transactions()
                .commitOrFail(transaction -> transaction
                        .snapshot()
                        .get(seen.key())
                        .filter(stored ->
                                stored.sender().equals(seen.sender()) && stored.tableVersion() == seen.tableVersion())
                        .ifPresent(stored -> transaction.put(seen.key(), next.withPrepared(stored.prepared()))));
    }

    /** The next commit of messages enters the outbox again. */
    private void removeIfEmpty() {
        environment
                .transactions()
                .commitOrFail(transaction -> OutboxBacklog.find(id, transaction.snapshot())
                        .filter(backlog -> backlog.batches().isEmpty())
                        .ifPresent(
                                backlog -> transaction.remove(backlog.outbox().key())));
    }

    private void closeProducer() {
        OutboxProducer present = producer;
        producer = null;
        if (present != null) {
            present.close();
        }
    }

    /** A transaction that is open stays so until the next producer starts, or Kafka's timeout ends it. */
    @Override
    public void close() {
        closed = true;
        closeProducer();
    }
}
