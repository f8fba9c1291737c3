package dev.penstock.internal.table.write;

import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartitionLineage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.TableLease;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.meta.commit.CommitWithdrawnException;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.parts.replica.ReplicationPolicy;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.internal.table.write.StagedTableRows.LateView;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a {@link WriteBatch} has ready for its commit, and that commit. */
final class StagedWrites {
    /** Rows of a table that keeps them in the store itself. */
    private record KeyedRows(StagedTableRows arrival, Consumer<Transaction> insertion) {}

    private final ViewPipeline pipeline;
    private final boolean isReplay;
    private final List<StagedPart> parts = new ArrayList<>();
    private final List<KeyedRows> keyedRows = new ArrayList<>();
    private final Map<UUID, Outbox> outboxes = new HashMap<>();
    private final Set<UUID> awaitedLocks = new HashSet<>();
    private final Map<String, TopicOffset> firstOffsets = new TreeMap<>();

    StagedWrites(ViewPipeline pipeline, WritePurpose purpose) {
        this.pipeline = pipeline;
        this.isReplay = purpose instanceof WritePurpose.PastRows;
    }

    void addParts(List<StagedPart> written) {
        parts.addAll(written);
    }

    void addKeyedRows(StagedTableRows arrival, Consumer<Transaction> insertion) {
        keyedRows.add(new KeyedRows(arrival, insertion));
    }

    void addOutbox(Outbox outbox) {
        outboxes.put(outbox.id(), outbox);
    }

    void awaitLock(UUID id) {
        awaitedLocks.add(id);
    }

    void recordFirstOffset(String topic, int partition, TopicOffset offset) {
        firstOffsets.merge(
                TopicOffset.key(topic, partition),
                offset,
                BinaryOperator.minBy(Comparator.comparingLong(TopicOffset::offset)));
    }

    /** Of the outboxes that get messages. */
    Stream<OutboxBacklog> backlogs(Snapshot snapshot) {
        return outboxes.keySet().stream().flatMap(id -> OutboxBacklog.find(id, snapshot).stream());
    }

    /** The views that the later snapshot has, and that the rows have not passed. */
    List<LateView> lateViews(Snapshot seen, Snapshot latest) {
        return Stream.concat(
                        parts.stream()
                                .filter(part -> part.file().rowCount() > 0)
                                .map(StagedPart::arrival),
                        keyedRows.stream().map(KeyedRows::arrival))
                .flatMap(arrival -> arrival.lateViews(
                        arrival.way().seenIn(seen), arrival.way().seenIn(latest)))
                .toList();
    }

    /** See {@link WriteBatch#commit}. */
    Optional<Snapshot> commit(
            List<StoreKey<?>> fence,
            Optional<String> identity,
            long quorum,
            Consumer<Transaction> changes,
            QueryContext context) {
        Set<UUID> tables = new HashSet<>(awaitedLocks);
        if (!isReplay) {
            parts.forEach(part -> tables.add(part.file().table()));
            keyedRows.forEach(rows ->
                    tables.add(context.storages().storageId(rows.arrival().table())));
        }
        Consumer<Transaction> all = transaction -> {
            if (tables.stream().anyMatch(table -> isClosed(table, transaction, context))) {
                transaction.postpone();
                return;
            }
            fence.forEach(key -> transaction.check(key, context.snapshot().version(key)));
            enterParts(identity, transaction, context);
            outboxes.values().stream()
                    .filter(outbox -> transaction.snapshot().get(outbox.key()).isEmpty())
                    .forEach(outbox -> transaction.put(outbox.key(), outbox));
            changes.accept(transaction);
            keyedRows.forEach(rows -> rows.insertion().accept(transaction));
        };
        Transactions transactions = context.transactions();
        return transactions.locks().commitNewParts(tables, context.job(), () -> handOver(quorum, all, transactions));
    }

    /** The commit takes the files over, whatever becomes of it, unless it is withdrawn. */
    private Optional<Snapshot> handOver(long quorum, Consumer<Transaction> changes, Transactions transactions) {
        boolean withdrawn = false;
        try {
            return transactions.commit(
                    parts.stream().map(StagedPart::file).toList(),
                    new ReplicationPolicy(quorum, false, foreignTables(transactions.latest())),
                    changes);
        } catch (CommitWithdrawnException e) {
            withdrawn = true;
            throw e;
        } finally {
            if (!withdrawn) {
                parts.clear();
            }
        }
    }

    private Map<UUID, List<Host>> foreignTables(Snapshot latest) {
        return parts.stream()
                .filter(part -> part.way().host() != null
                        && !latest.hostId().equals(part.way().host()))
                .map(part -> part.file().table())
                .distinct()
                .filter(table -> latest.table(table).isEmpty())
                .collect(Collectors.toMap(table -> table, latest::hosts));
    }

    private static boolean isClosed(UUID table, Transaction transaction, QueryContext context) {
        return context.transactions()
                .locks()
                .leases()
                .ofOtherNode(table, transaction.snapshot())
                .filter(TableLease::closed)
                .isPresent();
    }

    private void enterParts(Optional<String> identity, Transaction transaction, QueryContext context) {
        List<MergeTree> shards = identity.isPresent() && pipeline.isSharded()
                ? pipeline.tables()
                        .flatMap(table -> context.storages().mergeTree(table).stream())
                        .toList()
                : List.of();
        Deduplication deduplication =
                new Deduplication(transaction, shards, context.clock().instant());
        Set<PartId> added = new HashSet<>();
        for (StagedPart part : parts) {
            NewPart file = part.file();
            Optional<String> token = part.deduplicationToken(identity, context);
            if (file.rowCount() > 0
                    && (part.way().origin() == null || added.contains(part.way().origin()))
                    && (token.isEmpty() || deduplication.admit(part.tree(), file.partition(), token.get()))) {
                added.add(file.id());
                Part stored = part.numbered(transaction, context);
                PartitionLineage.Origin origin =
                        new PartitionLineage.Origin(part.way().passed(), Map.copyOf(firstOffsets));
                if (isReplay) {
                    new LineageRecorder(transaction).addReplayed(stored, origin);
                } else {
                    new LineageRecorder(transaction).add(stored, origin);
                }
            }
        }
        deduplication.record();
    }

    /** Deletes the parts that no commit has taken over. */
    void discard(PartStore store) {
        parts.forEach(part -> store.delete(part.file().id()));
    }
}
