package dev.penstock.internal.ingest.outbox;

import com.google.common.collect.Iterables;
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
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.write.OutboxBacklog;
import dev.penstock.spi.FailureKind;
import dev.penstock.spi.Host;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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
 * <p>Batches are sent in the order of their commits. A Kafka transaction holds some batches and the name of the last,
 * and a commit in the store then removes them. A new producer first fences all others and reads that name. If the outbox
 * still has that batch, it and all before it have been sent. If not, they were removed with it, and the rest are unsent.
 * A name, unlike a number, cannot be mistaken for a later batch after the store has been set back.
 */
public final class OutboxSender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OutboxSender.class);
    private static final Duration OUTAGE_PAUSE = Duration.ofMillis(500);
    private static final Duration REFUSAL_PAUSE = Duration.ofSeconds(5);

    private final UUID id;
    private final QueryEnvironment environment;
    private final Producers producers;
    private final KafkaConfig config;
    private final FailureLog failures;
    private volatile @Nullable OutboxProducer producer;
    private volatile boolean closed;
    private Optional<String> lastSent = Optional.empty();
    private Instant nextAttempt = Instant.MIN;

    public OutboxSender(UUID id, QueryEnvironment environment, Producers producers, KafkaConfig config) {
        this.id = id;
        this.environment = environment;
        this.producers = producers;
        this.config = config;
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
        Outbox outbox = backlog.outbox();
        try {
            OutboxProducer started = producer(KafkaTable.of(outbox.table(), backlog.snapshot(), config));
            try (Snapshots.Pin pin = environment.transactions().pin()) {
                sendNext(
                        started,
                        OutboxBacklog.find(id, pin.snapshot())
                                .map(OutboxBacklog::batches)
                                .orElse(List.of()));
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            closeProducer();
            if (!closed) {
                recordFailure(backlog, e);
            }
            return;
        }
        failures.ended("Its messages are being sent again");
        environment.transactions().commitOrFail(this::removeSent);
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
        lastSent = fresh.start();
        // An older snapshot might lack the batch that Kafka names, and still have those before it.
        environment.transactions().settle();
        return fresh;
    }

    private List<OutgoingMessage> messagesOf(Part batch) {
        try (PinnedFile file = environment.parts().open(batch)) {
            return OutboxRows.read(file.path());
        }
    }

    private void sendNext(OutboxProducer started, List<Part> batches) {
        List<OutgoingMessage> messages = new ArrayList<>();
        long sizeBytes = 0;
        int end = sentCount(batches);
        while (end < batches.size() && sizeBytes < OutboxRows.BATCH_BYTES) {
            for (OutgoingMessage message : messagesOf(batches.get(end++))) {
                messages.add(message);
                sizeBytes += message.sizeBytes();
            }
        }
        if (!messages.isEmpty()) {
            String last = batches.get(end - 1).partition().text();
            started.send(messages, last);
            lastSent = Optional.of(last);
        }
    }

    private int sentCount(List<Part> batches) {
        return 1
                + Iterables.indexOf(
                        batches,
                        batch -> lastSent.equals(Optional.of(batch.partition().text())));
    }

    private void removeSent(Transaction transaction) {
        OutboxBacklog.find(id, transaction.snapshot()).ifPresent(backlog -> {
            backlog.batches().subList(0, sentCount(backlog.batches())).forEach(transaction::remove);
            if (backlog.outbox().failure() != null) {
                transaction.put(backlog.outbox().key(), backlog.outbox().withFailure(null));
            }
        });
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

    /** Does nothing if another node has taken over, or a newer copy of the table has been stored. */
    private void replace(Outbox seen, Outbox next) {
        environment
                .transactions()
                .commitOrFail(transaction -> transaction
                        .snapshot()
                        .get(seen.key())
                        .filter(stored ->
                                stored.sender().equals(seen.sender()) && stored.tableVersion() == seen.tableVersion())
                        .ifPresent(stored -> transaction.put(seen.key(), next)));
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
