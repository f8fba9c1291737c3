package dev.penstock.internal.command.system;

import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.print.QueryPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.internal.table.query.SystemTables;
import dev.penstock.internal.table.query.Tables;
import dev.penstock.spi.s3.StoragePolicy;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system tables that describe databases, tables, columns and parts. */
final class CatalogTables {
    private static final UUID NO_ID = new UUID(0, 0);

    private record TableRow(Table table, Snapshot snapshot, Storages storages, Principal user) {
        /** The table, if the user may see its whole definition. */
        Optional<Table> defined() {
            return Optional.of(table).filter(unused -> SystemTableRule.showsColumns(user, table.name()));
        }

        Optional<List<Part>> parts() {
            return Optional.of(table)
                    .filter(each -> snapshot.table(each.id()).isPresent()
                            && storages.mergeTree(each).isPresent())
                    .map(snapshot::parts);
        }

        @Nullable
        Long total(ToLongFunction<Part> measure) {
            return parts().filter(unused -> SystemTableRule.showsRowCounts(user, table.name()))
                    .map(parts -> parts.stream().mapToLong(measure).sum())
                    .orElse(null);
        }

        boolean isTemporary() {
            return snapshot.catalog().isTemporary(table.name());
        }

        String target(Function<TableName, String> part) {
            return table.target().map(part).orElse("");
        }

        List<String> views(Function<TableName, String> part) {
            return snapshot.catalog().views(table.name()).stream()
                    .map(Table::name)
                    .filter(view -> SystemTableRule.showsTable(user, view))
                    .map(part)
                    .toList();
        }
    }

    private record ColumnRow(Table table, ColumnDeclaration column, int position, Snapshot snapshot) {
        static Stream<ColumnRow> all(Table table, Snapshot snapshot) {
            List<ColumnDeclaration> columns = table.columns();
            return IntStream.range(0, columns.size())
                    .mapToObj(i -> new ColumnRow(table, columns.get(i), i + 1, snapshot));
        }

        long bytes(PartSizes sizes, ToLongBiFunction<PartFooter, Integer> measure) {
            return sizes.ofColumn(table, column.name(), snapshot.parts(table), measure);
        }

        TypePrecision precision() {
            return TypePrecision.of(column.field().type());
        }

        boolean isIn(Function<EngineClause, List<Expression>> key) {
            return engineOf(table).map(key).orElse(List.of()).stream().anyMatch(this::occursIn);
        }

        private boolean occursIn(Expression expression) {
            return expression instanceof Identifier name
                    ? name.dotted().equals(column.name())
                    : expression.children().stream().anyMatch(this::occursIn);
        }
    }

    record PartRow(Table table, Part part) {
        static Stream<PartRow> all(Snapshot snapshot, Function<Table, List<Part>> parts) {
            return snapshot.catalog().tables().stream()
                    .flatMap(table -> parts.apply(table).stream().map(part -> new PartRow(table, part)));
        }

        Instant created() {
            return Instant.ofEpochMilli(part.createdMillis());
        }
    }

    private CatalogTables() {}

    static List<SystemTable> of(Tables tables, PartStore files) {
        return List.of(
                one(),
                databases(),
                tables(tables.systemTables(), tables.storages(), new PartSizes(files), files.disks()),
                columns(tables.systemTables(), new PartSizes(files)),
                parts(files),
                detachedParts());
    }

    private static SystemTable one() {
        return new SystemTable.Builder<Integer>()
                .column("dummy", "UInt8", row -> row)
                .build("one", snapshot -> Stream.of(0));
    }

    private static SystemTable databases() {
        return new SystemTable.Builder<Database>()
                .text("name", Database::name)
                .text("engine", database -> "Atomic")
                .column("uuid", "UUID", Database::id)
                .text("comment", Database::comment)
                .build(
                        "databases",
                        snapshot -> Stream.concat(
                                snapshot.catalog().databases().stream(),
                                Stream.of(new Database(NO_ID, snapshot.hostId(), Database.SYSTEM, "", false))));
    }

    private static SystemTable tables(SystemTables systemTables, Storages storages, PartSizes sizes, S3Disks disks) {
        return new SystemTable.Builder<TableRow>()
                .text("database", row -> databaseOf(row.table(), row.snapshot()))
                .text("name", row -> row.table().name().table())
                .column("uuid", "UUID", row -> row.table().id())
                .text("engine", row -> row.table().engineName())
                .column("is_temporary", "UInt8", TableRow::isTemporary)
                .column(
                        "metadata_modification_time",
                        "DateTime",
                        row -> row.table().modified())
                .column("dependencies_database", "Array(String)", row -> row.views(TableName::requireDatabase))
                .column("dependencies_table", "Array(String)", row -> row.views(TableName::table))
                .text(
                        "create_table_query",
                        row -> row.defined()
                                .map(table -> DefinitionPrinter.show(
                                        table.name(), table.definition(), row.isTemporary(), PrintStyle.ONE_LINE))
                                .orElse(""))
                .text(
                        "engine_full",
                        row -> row.defined()
                                .flatMap(CatalogTables::engineOf)
                                .map(engine -> DefinitionPrinter.engine(engine, PrintStyle.ONE_LINE.hidingSecrets()))
                                .orElse(""))
                .text(
                        "as_select",
                        row -> row.defined()
                                .flatMap(Table::query)
                                .map(query -> QueryPrinter.print(query, PrintStyle.ONE_LINE.hidingSecrets()))
                                .orElse(""))
                .text("partition_key", row -> key(row, EngineClause::partitionKey))
                .text("sorting_key", row -> key(row, EngineClause::sortingKey))
                .text("primary_key", row -> key(row, EngineClause::primaryKeyElements))
                .text("sampling_key", row -> key(row, engine -> EngineClause.elements(engine.sampleBy())))
                .text(
                        "storage_policy",
                        row -> row.parts().isPresent() && row.storages().has(row.table(), Storage.Feature.SORTED_PARTS)
                                ? disks.findPolicy(row.table())
                                        .map(StoragePolicy::name)
                                        .orElse("")
                                : "")
                .column("total_rows", "Nullable(UInt64)", row -> row.total(Part::rowCount))
                .column("total_bytes", "Nullable(UInt64)", row -> row.total(Part::sizeBytes))
                .column(
                        "total_bytes_uncompressed",
                        "Nullable(UInt64)",
                        row -> row.total(part -> sizes.uncompressedBytes(row.table(), part)))
                .column("parts", "Nullable(UInt64)", row -> row.total(part -> 1))
                .column("active_parts", "Nullable(UInt64)", row -> row.total(part -> 1))
                .text("comment", row -> row.table().definition().comment())
                .text("target_database", row -> row.target(TableName::requireDatabase))
                .text("target_table", row -> row.target(TableName::table))
                .buildFor(
                        "tables",
                        reading -> allTables(reading.snapshot(), systemTables)
                                .map(table -> new TableRow(table, reading.snapshot(), storages, reading.user())));
    }

    private static SystemTable columns(SystemTables systemTables, PartSizes sizes) {
        return new SystemTable.Builder<ColumnRow>()
                .text("database", row -> databaseOf(row.table(), row.snapshot()))
                .text("table", row -> row.table().name().table())
                .text("name", row -> row.column().name())
                .text(
                        "type",
                        row -> LegacyLayouts.shown(row.column().field().type().toString()))
                .column("position", "UInt64", ColumnRow::position)
                .text("default_kind", row -> DefinitionPrinter.role(row.column()))
                .text("default_expression", row -> DefinitionPrinter.expression(row.column()))
                .column("data_compressed_bytes", "UInt64", row -> row.bytes(sizes, PartFooter::compressedBytes))
                .column("data_uncompressed_bytes", "UInt64", row -> row.bytes(sizes, PartFooter::uncompressedBytes))
                .column("marks_bytes", "UInt64", row -> 0L)
                .text("comment", row -> row.column().comment())
                .column("is_in_partition_key", "UInt8", row -> row.isIn(EngineClause::partitionKey))
                .column("is_in_sorting_key", "UInt8", row -> row.isIn(EngineClause::sortingKey))
                .column("is_in_primary_key", "UInt8", row -> row.isIn(EngineClause::primaryKeyElements))
                .column(
                        "is_in_sampling_key",
                        "UInt8",
                        row -> row.isIn(engine -> EngineClause.elements(engine.sampleBy())))
                .text(
                        "compression_codec",
                        row -> DefinitionPrinter.codecs(row.column().codecs()))
                .column(
                        "character_octet_length",
                        "Nullable(UInt64)",
                        row -> row.precision().octets())
                .column(
                        "numeric_precision",
                        "Nullable(UInt64)",
                        row -> row.precision().digits())
                .column(
                        "numeric_precision_radix",
                        "Nullable(UInt64)",
                        row -> row.precision().radix())
                .column(
                        "numeric_scale",
                        "Nullable(UInt64)",
                        row -> row.precision().scale())
                .column(
                        "datetime_precision",
                        "Nullable(UInt64)",
                        row -> row.precision().timeScale())
                .column("serialization_hint", "Nullable(String)", row -> null)
                .text("statistics", row -> "")
                .build(
                        "columns",
                        snapshot -> allTables(snapshot, systemTables).flatMap(table -> ColumnRow.all(table, snapshot)));
    }

    /** Only active parts: one that a merge has replaced is in no snapshot. */
    private static SystemTable parts(PartStore files) {
        return new SystemTable.Builder<PartRow>()
                .text("partition", row -> row.part().partition().text())
                .text("name", row -> row.part().name())
                .column("uuid", "UUID", row -> row.part().id())
                .text("part_type", row -> "Parquet")
                .column("active", "UInt8", row -> true)
                .column("rows", "UInt64", row -> row.part().rowCount())
                .column("bytes_on_disk", "UInt64", row -> row.part().sizeBytes())
                .column("data_compressed_bytes", "UInt64", row -> row.part().sizeBytes())
                .column(
                        "data_uncompressed_bytes",
                        "UInt64",
                        row -> new PartSizes(files).uncompressedBytes(row.table(), row.part()))
                .column("marks_bytes", "UInt64", row -> 0L)
                .column("modification_time", "DateTime", PartRow::created)
                .text("partition_id", row -> row.part().partition().id())
                .column("min_block_number", "Int64", row -> row.part().firstBlock())
                .column("max_block_number", "Int64", row -> row.part().lastBlock())
                .column("level", "UInt32", row -> row.part().level())
                .column("primary_key_bytes_in_memory", "UInt64", row -> 0L)
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .text("engine", row -> row.table().engineName())
                .text("disk_name", row -> row.part().diskName())
                .text("path", row -> path(row.part(), files))
                .column("bytes", "UInt64", row -> row.part().sizeBytes())
                .build("parts", snapshot -> PartRow.all(snapshot, snapshot::parts));
    }

    /** Empty for another shard's local part, and just the key where this node's config lacks the part's disk. */
    private static String path(Part part, PartStore files) {
        Part.StoredObject object = part.object();
        if (object == null) {
            return files.isLocal(part) ? files.location(part.file()).toString() : "";
        }
        return files.disks()
                .find(part.table(), object.disk())
                .map(disk -> disk.url().withKey(object.key()).toString())
                .orElse(object.key());
    }

    private static SystemTable detachedParts() {
        return new SystemTable.Builder<PartRow>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .column(
                        "partition_id",
                        "Nullable(String)",
                        row -> row.part().partition().id())
                .text("name", row -> row.part().name())
                .column("bytes_on_disk", "UInt64", row -> row.part().sizeBytes())
                .column("reason", "Nullable(String)", row -> "")
                .column("min_block_number", "Nullable(Int64)", row -> row.part().firstBlock())
                .column("max_block_number", "Nullable(Int64)", row -> row.part().lastBlock())
                .column("level", "Nullable(UInt32)", row -> row.part().level())
                .build("detached_parts", snapshot -> PartRow.all(snapshot, snapshot::detachedParts));
    }

    private static Stream<Table> allTables(Snapshot snapshot, SystemTables systemTables) {
        return Stream.concat(
                snapshot.catalog().tables().stream(),
                systemTables.all().stream().map(SystemTable::asTable));
    }

    /** A temporary table is in no database. */
    private static String databaseOf(Table table, Snapshot snapshot) {
        return snapshot.catalog().isTemporary(table.name()) ? "" : table.name().requireDatabase();
    }

    private static Optional<EngineClause> engineOf(Table table) {
        return table.definition() instanceof TableDefinition definition
                ? Optional.of(definition.engine())
                : Optional.empty();
    }

    private static String key(TableRow row, Function<EngineClause, List<Expression>> key) {
        return row.defined()
                .flatMap(CatalogTables::engineOf)
                .map(key)
                .map(ExpressionPrinter::oneLine)
                .orElse("");
    }
}
