package dev.penstock.internal.command.system;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.IndexDirectory;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.index.TableIndex;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.SystemTable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code system.data_skipping_indices}: the declared indexes, and what they take of the parts' files. */
final class SkipIndexesTable {
    private record Row(Table table, SkipIndex index, long sizeBytes) {}

    private SkipIndexesTable() {}

    static SystemTable of(QueryEnvironment environment) {
        return new SystemTable.Builder<Row>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .text("name", row -> row.index().name())
                .text(
                        "type",
                        row -> row.index().type() instanceof FunctionCall call
                                ? call.name()
                                : ExpressionPrinter.oneLine(row.index().type()))
                .text("type_full", row -> ExpressionPrinter.oneLine(row.index().type()))
                .text(
                        "expr",
                        row -> ExpressionPrinter.oneLine(
                                EngineClause.elements(row.index().expression())))
                .column("creation", "Enum8('Explicit' = 0, 'Implicit' = 1)", row -> 0L)
                .column("granularity", "UInt64", row -> row.index().granularity())
                .column("data_compressed_bytes", "UInt64", Row::sizeBytes)
                .column("data_uncompressed_bytes", "UInt64", Row::sizeBytes)
                .column("marks_bytes", "UInt64", row -> 0L)
                .build(
                        "data_skipping_indices",
                        snapshot -> snapshot.catalog().tables().stream()
                                .flatMap(table -> rows(table, environment.context(snapshot))));
    }

    private static Stream<Row> rows(Table table, QueryContext context) {
        return table.definition() instanceof TableDefinition definition
                ? definition.indexes().stream().map(index -> new Row(table, index, sizeBytes(table, index, context)))
                : Stream.of();
    }

    private static long sizeBytes(Table table, SkipIndex index, QueryContext context) {
        List<TableIndex> elements = TableIndex.of(index, table, context);
        Function<Part, PartSchema> schemas = PartSchema.byPart(table);
        long bytes = 0;
        for (Part part : context.snapshot().parts(table)) {
            if (context.parts().isAvailable(part)) {
                PartSchema schema = schemas.apply(part);
                IndexDirectory stored =
                        context.parts().footer(part, schema.fields()).indexes();
                bytes += elements.stream()
                        .flatMap(each -> each.key(schema).stream())
                        .mapToLong(stored::storedBytes)
                        .sum();
            }
        }
        return bytes;
    }
}
