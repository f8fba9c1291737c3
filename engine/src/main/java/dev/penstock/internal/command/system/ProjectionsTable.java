package dev.penstock.internal.command.system;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.print.QueryPrinter;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.table.query.SystemTable;
import java.util.List;
import java.util.stream.Stream;

/** {@code system.projections}: the declared projections. */
final class ProjectionsTable {
    private record Row(Table table, ProjectionDeclaration projection) {}

    private ProjectionsTable() {}

    static SystemTable table() {
        return new SystemTable.Builder<Row>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .text("name", row -> row.projection().name())
                .column(
                        "type",
                        "Enum8('Normal' = 0, 'Aggregate' = 1)",
                        row -> row.projection().aggregates())
                .column(
                        "sorting_key",
                        "Array(String)",
                        row -> row.projection().sortingKey().stream()
                                .map(ExpressionPrinter::oneLine)
                                .toList())
                .text(
                        "query",
                        row -> row.projection().indexType() == null
                                ? QueryPrinter.printProjection(row.projection().query(), PrintStyle.ONE_LINE)
                                : ExpressionPrinter.oneLine(row.projection().sortingKey()))
                .column(
                        "settings",
                        "Map(String, String)",
                        row -> row.projection().settings().texts().entrySet().stream()
                                .map(setting -> List.of(Bytes.of(setting.getKey()), Bytes.of(setting.getValue())))
                                .toList())
                .build(
                        "projections",
                        snapshot -> snapshot.catalog().tables().stream().flatMap(ProjectionsTable::rows));
    }

    private static Stream<Row> rows(Table table) {
        return table.definition() instanceof Definition.TableDefinition definition
                ? definition.projections().stream().map(projection -> new Row(table, projection))
                : Stream.of();
    }
}
