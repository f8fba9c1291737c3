package dev.penstock.internal.table.write;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;
import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.query.QueryContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What an outbox has yet to send, in one snapshot.
 *
 * @param batches oldest first
 */
public record OutboxBacklog(Outbox outbox, List<Part> batches, Snapshot snapshot) {
    private static final int MOST_BATCHES = 1000;
    private static final long MOST_BYTES = 1L << 30;
    private static final Duration PAUSE = Duration.ofMillis(5);

    /** A statement stops waiting when no batch has been sent for this long, or for its {@code receive_timeout}. */
    private static final long PATIENCE_SECONDS = 30;

    public static Optional<OutboxBacklog> find(UUID id, Snapshot snapshot) {
        return snapshot.get(StoreKey.OUTBOXES.child(id)).map(outbox -> of(outbox, snapshot));
    }

    public static Stream<OutboxBacklog> allIn(Snapshot snapshot) {
        return snapshot.below(StoreKey.OUTBOXES).values().stream().map(outbox -> of(outbox, snapshot));
    }

    private static OutboxBacklog of(Outbox outbox, Snapshot snapshot) {
        return new OutboxBacklog(
                outbox,
                snapshot.parts(BuiltInTable.OUTBOX.in(snapshot)).stream()
                        .filter(outbox::holds)
                        .toList(),
                snapshot);
    }

    public List<Part> batchesOf(PreparedTransaction transaction) {
        return batches.stream().filter(transaction::holds).toList();
    }

    public long sizeBytes() {
        return batches.stream().mapToLong(Part::sizeBytes).sum();
    }

    /** That of the last attempt to send, unless a change of the table or of the oldest batch may have mended it. */
    public Optional<Outbox.Failure> failure() {
        return Optional.ofNullable(outbox.failure())
                .filter(failure -> !batches.isEmpty()
                        && batches.get(0).id().equals(failure.firstBatch())
                        && outbox.isCurrentIn(snapshot));
    }

    private boolean isRefused() {
        return failure().filter(Outbox.Failure::refused).isPresent();
    }

    /** Holds writers back while the outbox is full, or cannot be emptied until someone acts. */
    public void requireRoom() {
        if (isRefused() || batches.size() >= MOST_BATCHES || sizeBytes() >= MOST_BYTES) {
            throw takesNoMore();
        }
    }

    /** For an INSERT, which had better fail before its commit than wait in vain after it. */
    void requireSending() {
        if (failure().isPresent()) {
            throw takesNoMore();
        }
    }

    private PenstockException takesNoMore() {
        return new PenstockException(
                NETWORK_ERROR,
                "%s takes no more messages until the %d in its outbox are sent. %s"
                        .formatted(outbox.table().name(), messageCount(), cause()));
    }

    public long messageCount() {
        return batches.stream().mapToLong(Part::rowCount).sum();
    }

    private String cause() {
        return failure().map(Outbox.Failure::text).orElse("See system.kafka_outboxes");
    }

    /**
     * Waits until the messages that the snapshot has for any of the tables are sent.
     *
     * @param outcome tells the user what has become of the statement, if the waiting fails
     */
    public static void awaitSent(List<Table> tables, Snapshot snapshot, QueryContext context, String outcome) {
        allIn(snapshot)
                .filter(backlog -> tables.stream().anyMatch(backlog.outbox::belongsTo))
                .forEach(backlog -> backlog.awaitSent(context, outcome));
    }

    void awaitSent(QueryContext context, String outcome) {
        Duration patience =
                Duration.ofSeconds(Math.min(PATIENCE_SECONDS, context.settings().get(QuerySettings.RECEIVE_TIMEOUT)));
        long lastBlock = batches.isEmpty() ? 0 : batches.get(batches.size() - 1).lastBlock();
        long firstBlock = 0;
        Instant deadline = Instant.MAX;
        while (true) {
            OutboxBacklog rest =
                    find(outbox.id(), context.transactions().latest()).orElse(null);
            if (rest == null || rest.batches.isEmpty() || rest.batches.get(0).firstBlock() > lastBlock) {
                return;
            }
            if (rest.batches.get(0).firstBlock() != firstBlock) {
                firstBlock = rest.batches.get(0).firstBlock();
                deadline = context.clock().instant().plus(patience);
            }
            if (rest.isRefused() || context.clock().instant().isAfter(deadline)) {
                throw new PenstockException(
                        TIMEOUT_EXCEEDED,
                        "%s. Messages for %s wait in its outbox, and are sent once Kafka takes them. %s"
                                .formatted(outcome, outbox.table().name(), rest.cause()));
            }
            context.job().pause(PAUSE);
        }
    }
}
