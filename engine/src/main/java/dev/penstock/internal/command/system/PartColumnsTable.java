package dev.penstock.internal.command.system;

import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.query.SystemTable;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;

/** {@code system.parts_columns}: what each column takes of each active part. */
final class PartColumnsTable {
    private record Row(Table table, Part part, ColumnDeclaration column, int position) {
        long bytes(PartSizes sizes, ToLongBiFunction<PartFooter, Integer> measure) {
            return sizes.ofColumn(table, column.name(), List.of(part), measure);
        }
    }

    private PartColumnsTable() {}

    static SystemTable of(PartSizes sizes) {
        return new SystemTable.Builder<Row>()
                .text("partition", row -> row.part().partition().text())
                .text("name", row -> row.part().name())
                .column("active", "UInt8", row -> true)
                .column("rows", "UInt64", row -> row.part().rowCount())
                .column("bytes_on_disk", "UInt64", row -> row.part().sizeBytes())
                .text("partition_id", row -> row.part().partition().id())
                .column("level", "UInt32", row -> row.part().level())
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .text("engine", row -> row.table().engineName())
                .text("column", row -> row.column().name())
                .text(
                        "type",
                        row -> LegacyLayouts.shown(row.column().field().type().toString()))
                .column("column_position", "UInt64", Row::position)
                .text("default_kind", row -> DefinitionPrinter.role(row.column()))
                .text("default_expression", row -> DefinitionPrinter.expression(row.column()))
                .column("column_bytes_on_disk", "UInt64", row -> row.bytes(sizes, PartFooter::compressedBytes))
                .column("column_data_compressed_bytes", "UInt64", row -> row.bytes(sizes, PartFooter::compressedBytes))
                .column(
                        "column_data_uncompressed_bytes",
                        "UInt64",
                        row -> row.bytes(sizes, PartFooter::uncompressedBytes))
                .build(
                        "parts_columns",
                        snapshot -> CatalogTables.PartRow.all(snapshot, snapshot::parts)
                                .flatMap(row -> rows(row.table(), row.part())));
    }

    /** A column that was added after the part was written is not in it. */
    private static Stream<Row> rows(Table table, Part part) {
        return PartSchema.of(table, part.schemaVersion()).positions().entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(held -> new Row(table, part, table.column(held.getKey()), held.getValue() + 1));
    }
}
