package dev.penstock.internal.command.system;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.parts.parquet.ProjectionFile;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.projection.TableProjection;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.SystemTable;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code system.projection_parts}: the projections that each part has. */
final class ProjectionPartsTable {
    private record Row(Table table, Part part, TableProjection projection, ProjectionFile.Location location) {
        long rowCount(PartStore files) {
            PartFooter footer = projection.open(part, location, files).footer();
            return footer.firstRow(footer.rowGroupCount());
        }
    }

    private ProjectionPartsTable() {}

    static SystemTable of(QueryEnvironment environment) {
        return new SystemTable.Builder<Row>()
                .text("partition", row -> row.part().partition().text())
                .text("name", row -> row.projection().declaration().name())
                .text("parent_name", row -> row.part().name())
                .column("active", "UInt8", row -> true)
                .column("rows", "UInt64", row -> row.rowCount(environment.parts()))
                .column("bytes_on_disk", "UInt64", row -> row.location().length())
                .text("partition_id", row -> row.part().partition().id())
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .build(
                        "projection_parts",
                        snapshot -> snapshot.catalog().tables().stream()
                                .flatMap(table -> rows(table, environment.context(snapshot))));
    }

    private static Stream<Row> rows(Table table, QueryContext context) {
        Function<Part, PartSchema> schemas = PartSchema.byPart(table);
        return TableProjection.allOf(table, context).stream()
                .flatMap(projection -> context.snapshot().parts(table).stream()
                        .filter(context.parts()::isAvailable)
                        .flatMap(part -> projection
                                .locationIn(
                                        schemas.apply(part),
                                        context.parts()
                                                .footer(
                                                        part,
                                                        schemas.apply(part).fields()))
                                .map(location -> new Row(table, part, projection, location))
                                .stream()));
    }
}
