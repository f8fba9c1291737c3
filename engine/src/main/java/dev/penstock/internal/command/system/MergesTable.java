package dev.penstock.internal.command.system;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.merge.RunningMerge;
import dev.penstock.internal.table.query.SystemTable;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.ToLongFunction;

/** {@code system.merges}: the merges that run on this node. */
final class MergesTable {
    private MergesTable() {}

    static SystemTable of(Merger merger, InstantSource clock) {
        return new SystemTable.Builder<RunningMerge>()
                .text("database", merge -> merge.table().name().database())
                .text("table", merge -> merge.table().name().table())
                .column(
                        "elapsed",
                        "Float64",
                        merge -> Duration.between(merge.started(), clock.instant())
                                        .toMillis()
                                / 1000.0)
                .column(
                        "progress",
                        "Float64",
                        merge -> Math.min(1, (double) merge.rowsWritten().getAsLong() / total(merge, Part::rowCount)))
                .column("num_parts", "UInt64", merge -> merge.inputs().size())
                .column(
                        "source_part_names",
                        "Array(String)",
                        merge -> merge.inputs().stream().map(Part::name).toList())
                .text(
                        "result_part_name",
                        merge -> Part.name(
                                first(merge).partition(), first(merge).firstBlock(), merge.lastBlock(), merge.level()))
                .text("partition_id", merge -> first(merge).partition().id())
                .text("partition", merge -> first(merge).partition().text())
                .column("is_mutation", "UInt8", merge -> false)
                .column("total_size_bytes_compressed", "UInt64", merge -> total(merge, Part::sizeBytes))
                .column("rows_written", "UInt64", merge -> merge.rowsWritten().getAsLong())
                .build("merges", snapshot -> merger.running().stream());
    }

    private static Part first(RunningMerge merge) {
        return merge.inputs().get(0);
    }

    private static long total(RunningMerge merge, ToLongFunction<Part> measure) {
        return merge.inputs().stream().mapToLong(measure).sum();
    }
}
