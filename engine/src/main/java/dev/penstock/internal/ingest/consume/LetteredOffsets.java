package dev.penstock.internal.ingest.consume;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.merge.PartRows;
import dev.penstock.internal.table.query.QueryContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The offsets of a table's dead letters. Such a message is in no target, and stays out of them until its letter is replayed. */
final class LetteredOffsets {
    private static final int BLOCK_ROWS = 65_536;

    private final Table table;
    private final Map<PartitionId, Roaring64NavigableMap> offsets = new HashMap<>();
    private List<Part> loaded = List.of();

    LetteredOffsets(Table table) {
        this.table = table;
    }

    /** Reads the queue again if it has changed. The context's snapshot must be pinned. */
    void update(QueryContext context) {
        Table queue = BuiltInTable.DEAD_LETTERS.in(context.snapshot());
        List<Part> parts = context.snapshot().parts(queue);
        if (parts.equals(loaded)) {
            return;
        }
        offsets.clear();
        PartRows all = PartRows.of(queue, parts, context);
        PartRows own = all.only(all.resolve(DeadLetterReplay.isWholeLetterOf(table, context.snapshot()), context));
        List<Term> columns = Stream.of("kafka_topic_name", "kafka_partition", "kafka_offset")
                .<Term>map(own::variable)
                .toList();
        try (ResultCursor cursor = context.executor().open(Plan.of(own.relation(), columns))) {
            Stream.generate(() -> cursor.next(BLOCK_ROWS, Long.MAX_VALUE))
                    .takeWhile(Optional::isPresent)
                    .flatMap(Optional::stream)
                    .forEach(this::add);
        }
        loaded = parts;
    }

    private void add(Block letters) {
        for (int row = 0; row < letters.rowCount(); row++) {
            PartitionId partition = new PartitionId(
                    String.valueOf(letters.column(0).get(row)), (int) ((LongColumn) letters.column(1)).getLong(row));
            offsets.computeIfAbsent(partition, unused -> new Roaring64NavigableMap())
                    .addLong(((LongColumn) letters.column(2)).getLong(row));
        }
    }

    LongPredicate in(PartitionId partition) {
        Roaring64NavigableMap lettered = offsets.get(partition);
        return lettered == null ? offset -> false : lettered::contains;
    }
}
