package dev.penstock.internal.command.systemlog;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.ServerIdentity;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One row of {@code system.part_log}.
 *
 * @param part for a merge that failed, the part that it would have made, with no rows
 * @param sources the parts that a merge or a mutation read
 * @param queryId empty for the work of consumers and background merges
 */
record PartLogEntry(
        Event event,
        Instant time,
        Table table,
        PartFacts part,
        List<PartFacts> sources,
        String queryId,
        Duration duration,
        Optional<LoggedError> failure) {
    /** With ClickHouse's numbers. */
    enum Event {
        NEW_PART(1),
        MERGE_PARTS(2),
        DOWNLOAD_PART(3),
        REMOVE_PART(4),
        MUTATE_PART(5),
        MOVE_PART(6);

        private final int number;

        Event(int number) {
            this.number = number;
        }
    }

    /** What the log keeps of a part, whose bounds may be large. */
    record PartFacts(String name, Part.Partition partition, long rowCount, long sizeBytes) {
        static PartFacts of(Part part) {
            return new PartFacts(part.name(), part.partition(), part.rowCount(), part.sizeBytes());
        }
    }

    private static final String EVENTS = """
            Enum8('NewPart' = 1, 'MergeParts' = 2, 'DownloadPart' = 3, 'RemovePart' = 4, 'MutatePart' = 5, \
            'MovePart' = 6, 'MergePartsStart' = 7, 'MutatePartStart' = 8)\
            """;

    private static final int PART_BYTES = 300;

    /** In ClickHouse's order. */
    static SystemTable.Builder<PartLogEntry> columns() {
        SystemTable.Builder<PartLogEntry> columns = new SystemTable.Builder<PartLogEntry>()
                .column("hostname", "LowCardinality(String)", row -> ServerIdentity.HOST_NAME)
                .text("query_id", PartLogEntry::queryId)
                .column("event_type", EVENTS, row -> row.event.number);
        return SystemLog.withTimes(columns, PartLogEntry::time)
                .column("duration_ms", "UInt64", row -> Math.max(0, row.duration.toMillis()))
                .text("database", row -> row.table.name().requireDatabase())
                .text("table", row -> row.table.name().table())
                .column("table_uuid", "UUID", row -> row.table.id())
                .text("part_name", row -> row.part.name)
                .text("partition_id", row -> row.part.partition.id())
                .text("partition", row -> row.part.partition.text())
                .column("rows", "UInt64", row -> row.part.rowCount)
                .column("size_in_bytes", "UInt64", row -> row.part.sizeBytes)
                .column(
                        "merged_from",
                        "Array(String)",
                        row -> row.sources.stream().map(PartFacts::name).toList())
                .column(
                        "read_rows",
                        "UInt64",
                        row -> row.sources.stream()
                                .mapToLong(PartFacts::rowCount)
                                .sum())
                .column(
                        "read_bytes",
                        "UInt64",
                        row -> row.sources.stream()
                                .mapToLong(PartFacts::sizeBytes)
                                .sum())
                .column(
                        "error",
                        "UInt16",
                        row -> row.failure
                                .map(failure -> failure.code().number())
                                .orElse(0))
                .text("exception", row -> row.failure.map(LoggedError::message).orElse(""));
    }

    /** About what it keeps on the heap. */
    long sizeBytes() {
        return PART_BYTES * (1L + sources.size())
                + failure.map(known -> known.message().length()).orElse(0);
    }
}
