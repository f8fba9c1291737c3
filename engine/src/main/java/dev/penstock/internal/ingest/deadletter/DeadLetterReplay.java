package dev.penstock.internal.ingest.deadletter;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.ingest.block.BlockBudget;
import dev.penstock.internal.ingest.block.MessageIndex;
import dev.penstock.internal.ingest.block.MessageIndex.Handling;
import dev.penstock.internal.ingest.block.OpenBlock;
import dev.penstock.internal.ingest.block.SealedBlock;
import dev.penstock.internal.ingest.block.VersionedPipeline;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartSourceOffsets;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.merge.PartRows;
import dev.penstock.internal.table.query.ConditionTypeCheck;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * SYSTEM REPLAY DEAD LETTERS: runs a table's letters through today's definitions. In one commit, those that pass land,
 * and the parts of the queue that held any are replaced by what is left of them.
 */
public record DeadLetterReplay(KafkaTable table, BlockBudget budget, QueryContext statement) {
    /** The letters that have left the queue, those that stay, and the rows that the views have written. */
    public record Outcome(long passed, long failed, long writtenRows) {}

    public Outcome run(@Nullable Expression where) {
        if (statement.catalog().views(table.table().name()).isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "No materialized view reads " + table.table().name() + ", so its letters would go nowhere");
        }
        DeadLetters letters = new DeadLetters(statement.snapshot());
        try (TableLocks.TableLock lock =
                statement.transactions().lock(Set.of(letters.table().id()))) {
            lock.awaitMerges();
            try (Snapshots.Pin pin = statement.transactions().pin()) {
                QueryContext context = statement.environment().context(pin.snapshot());
                if (pin.snapshot().version(StoreKey.of(table.table()))
                        != statement.snapshot().version(StoreKey.of(table.table()))) {
                    throw Committer.changedMeanwhile();
                }
                return replay(letters, where, VersionedPipeline.of(table.table().id(), context), context);
            }
        }
    }

    private Outcome replay(
            DeadLetters letters, @Nullable Expression where, VersionedPipeline pipeline, QueryContext context) {
        Table queue = letters.table();
        // A mistake in the condition is refused even where there is no letter.
        chosen(PartRows.of(queue, List.of(), context), where);
        List<Part> parts = partsHolding(rows -> chosen(rows, where), context);
        if (parts.isEmpty()) {
            return new Outcome(0, 0, 0);
        }
        PartRows rows = PartRows.of(queue, parts, context);
        try (WriteBatch batch = new WriteBatch(pipeline.views(), context)) {
            OpenBlock block = new OpenBlock(table, pipeline, budget, context);
            DeadLetterReader pieces = new DeadLetterReader(rows, context);
            List<OffsetRange> tried = new ArrayList<>();
            LongAdder passed = new LongAdder();
            LongAdder failed = new LongAdder();
            pieces.forEach(chosen(rows, where), some -> {
                int stayed = tryAgain(some, letters, block, batch, context);
                passed.add(some.rowCount() - stayed);
                failed.add(stayed);
                tried.addAll(offsetsOf(some, letters));
            });
            batch.insertAside(
                    context.storages().mergeTree(queue).orElseThrow(),
                    pieces.rest(),
                    parts.get(0).partition());
            Committer.require(batch.commit(
                    pipeline.versions().keySet().stream(), Optional.empty(), table.quorum(), transaction -> {
                        requireNoReplay(transaction.snapshot());
                        parts.forEach(transaction::remove);
                        forbidRepairs(tried, transaction);
                    }));
            batch.awaitSent(context.transactions().latest());
            return new Outcome(passed.sum(), failed.sum(), batch.rowsFromViews());
        }
    }

    private List<OffsetRange> offsetsOf(Block some, DeadLetters letters) {
        return OffsetRange.span(IntStream.range(0, some.rowCount())
                .mapToObj(row -> {
                    long offset = letters.message(some, row).offset();
                    return letters.partition(some, row).offsets(table.table().name(), offset, offset);
                })
                .toList());
    }

    /** A letter's rows go to a new part, so the repair of the part that has its neighbours' rows would repeat them. */
    private static void forbidRepairs(List<OffsetRange> tried, Transaction transaction) {
        transaction.snapshot().below(StoreKey.UNDER_REPLICATED).forEach((key, entry) -> {
            PartSourceOffsets streamed = entry.streamed();
            if (streamed != null && tried.stream().anyMatch(streamed::overlaps)) {
                transaction.put(key, entry.beyondRepair());
            }
        });
    }

    /** A replay passes over the messages that are letters, so it would miss one that left the queue meanwhile. */
    private void requireNoReplay(Snapshot latest) {
        if (Replay.running(latest)
                .anyMatch(replay -> replay.progress().attempt().inputs().contains(table.lockId()))) {
            throw new PenstockException(
                    ErrorCode.ABORTED,
                    "A POPULATE, a REBUILD or a repair is reading "
                            + table.table().name() + ". Wait until it has ended in system.replays");
        }
    }

    /** The parts of the queue that have a letter which meets the condition. */
    public static List<Part> partsHolding(Function<PartRows, Term> condition, QueryContext context) {
        Table queue = BuiltInTable.DEAD_LETTERS.in(context.snapshot());
        return context.snapshot().parts(queue).stream()
                .filter(part -> {
                    PartRows rows = PartRows.of(queue, List.of(part), context);
                    return context.hasRows(rows.only(condition.apply(rows)).relation());
                })
                .toList();
    }

    /** The table's letters, except those some of whose rows have landed, which would land again. */
    static Expression isWholeLetterOf(Table source, Snapshot snapshot) {
        // A name also finds the letters of the table's predecessors, unless one of those lives on under another.
        Stream<Table> renamed =
                snapshot.tablesEverywhere().filter(other -> !other.name().equals(source.name()));
        String database = SqlQuoting.string(source.name().requireDatabase());
        String own = "rows_kept = 0 AND (table_uuid = '%s' OR (database = %s AND table = %s AND NOT %s))"
                .formatted(
                        source.id(), database, SqlQuoting.string(source.name().table()), isFrom(renamed));
        return Parser.expression(Bytes.of(own), Map.of());
    }

    private Term chosen(PartRows rows, @Nullable Expression where) {
        Expression condition = isWholeLetterOf(table.table(), statement.snapshot());
        if (where != null) {
            ConditionTypeCheck.require(where, rows.resolve(where, statement).type());
            condition = FunctionCall.of("and", where.place(), condition, where);
        }
        return rows.resolve(condition, statement);
    }

    /** The condition, in SQL, that a letter is from one of the tables. */
    public static String isFrom(Stream<Table> tables) {
        return KafkaStorage.among(tables)
                .map(table -> ", '" + table.id() + "'")
                .collect(Collectors.joining("", "has([''", "], toString(table_uuid))"));
    }

    /** The letters that stay go back into the queue, with today's errors. Returns their number. */
    private int tryAgain(Block some, DeadLetters letters, OpenBlock block, WriteBatch batch, QueryContext context) {
        SortedMap<Integer, String> errors = new TreeMap<>();
        List<Integer> rowOfMessage = new ArrayList<>();
        try {
            for (int row = 0; row < some.rowCount(); row++) {
                PartitionId partition = letters.partition(some, row);
                Message message = letters.message(some, row);
                batch.recordFirstOffset(partition.topic(), partition.number(), new TopicOffset(message.offset(), ""));
                boolean full = block.add(partition, message, true);
                if (block.messageCount() > rowOfMessage.size()) {
                    rowOfMessage.add(row);
                } else {
                    errors.put(row, "The message gives no row under the table's present format and settings");
                }
                if (full || row == some.rowCount() - 1) {
                    try (SealedBlock sealed = block.seal()) {
                        forward(sealed, batch, context)
                                .forEach((index, error) -> errors.put(rowOfMessage.get(index), error));
                    }
                    rowOfMessage.clear();
                }
            }
        } finally {
            block.release();
        }
        batch.insertAside(letters.table(), letters.withErrors(some, errors));
        return errors.size();
    }

    /** Returns the errors of the messages that fail. A letter lands whole or stays whole. */
    private static Map<Integer, String> forward(SealedBlock decoded, WriteBatch batch, QueryContext context) {
        MessageIndex index = decoded.index();
        IntFunction<String> error =
                message -> index.anomalyOf(message).orElseThrow().error();
        IntStream.range(0, index.size())
                .filter(message -> index.is(message, Handling.PARTLY_DEAD))
                .forEach(message -> index.markAnomaly(message, Handling.DEAD, error.apply(message)));
        decoded.markBadMessages(decoded.allMessages(), context);
        decoded.forward(decoded.allMessages(), batch);
        return IntStream.range(0, index.size())
                .filter(message -> index.is(message, Handling.DEAD))
                .boxed()
                .collect(Collectors.toMap(message -> message, error::apply));
    }
}
