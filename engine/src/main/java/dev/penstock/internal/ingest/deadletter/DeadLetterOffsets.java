package dev.penstock.internal.ingest.deadletter;

import com.google.common.hash.Hashing;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.ingest.client.Message;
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
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The offsets of a table's dead letters. Such a message is in no target, and stays out of them until its letter is replayed. */
public final class DeadLetterOffsets {
    private static final int BLOCK_ROWS = 65_536;

    private final Table table;
    private final Map<PartitionId, Roaring64NavigableMap> offsets = new HashMap<>();
    /** A letter outlives its topic, and only its timestamp tells it from the message at its offset in a new one. */
    private final RoaringBitmap timestampHashes = new RoaringBitmap();

    private List<Part> loaded = List.of();

    public DeadLetterOffsets(Table table) {
        this.table = table;
    }

    /** Reads the queue again if it has changed. The context's snapshot must be pinned. */
    public void update(QueryContext context) {
        Table queue = BuiltInTable.DEAD_LETTERS.in(context.snapshot());
        // The letters of a lost part can never be replayed, so their messages count as any others.
        List<Part> parts = context.snapshot().parts(queue).stream()
                .filter(part -> !context.parts().isLost(part.file()))
                .toList();
        if (parts.equals(loaded)) {
            return;
        }
        loaded = List.of();
        offsets.clear();
        timestampHashes.clear();
        PartRows all = PartRows.of(queue, parts, context);
        PartRows own = all.only(all.resolve(DeadLetterReplay.isWholeLetterOf(table, context.snapshot()), context));
        List<Term> columns = Stream.of("kafka_topic_name", "kafka_partition", "kafka_offset", "kafka_timestamp")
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
            long offset = ((LongColumn) letters.column(2)).getLong(row);
            offsets.computeIfAbsent(partition, unused -> new Roaring64NavigableMap())
                    .addLong(offset);
            timestampHashes.add(hash(partition, offset, (Long) letters.column(3).get(row)));
        }
    }

    private static int hash(PartitionId partition, long offset, @Nullable Long timestampMillis) {
        return Hashing.murmur3_32_fixed()
                .newHasher()
                .putInt(partition.hashCode())
                .putLong(offset)
                .putLong(Objects.requireNonNullElse(timestampMillis, -1L))
                .hash()
                .asInt();
    }

    public Predicate<Message> in(PartitionId partition) {
        Roaring64NavigableMap lettered = offsets.get(partition);
        return message -> lettered != null
                && lettered.contains(message.offset())
                && timestampHashes.contains(hash(partition, message.offset(), DeadLetters.storedTimestamp(message)));
    }
}
