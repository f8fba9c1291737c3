package dev.penstock.internal.command.system;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.syntax.Definition.Lifetime;
import dev.penstock.internal.table.dictionary.Dictionaries;
import dev.penstock.internal.table.dictionary.DictionarySource;
import dev.penstock.internal.table.query.SystemTable;
import java.util.List;
import java.util.Objects;

/** {@code system.dictionaries}. Reading it loads nothing. */
final class DictionariesTable {
    private static final String STATUS = "Enum8('NOT_LOADED' = 0, 'LOADED' = 1, 'FAILED' = 2, 'LOADING' = 3,"
            + " 'FAILED_AND_RELOADING' = 4, 'LOADED_AND_RELOADING' = 5, 'NOT_EXIST' = 6)";

    private record Row(Table table, DictionarySource source, Dictionaries.Status status) {
        /** The number in {@link #STATUS}. A dictionary that has a good copy is loaded, even if its last load has failed. */
        int state() {
            if (status.dictionary().isPresent()) {
                return status.isLoading() ? 5 : 1;
            }
            if (status.errorCount() > 0) {
                return status.isLoading() ? 4 : 2;
            }
            return status.isLoading() ? 3 : 0;
        }

        DictionaryStructure structure() {
            return source.layout().structure();
        }

        Lifetime lifetime() {
            return Objects.requireNonNullElse(source.definition().lifetime(), new Lifetime(0, 0));
        }
    }

    private DictionariesTable() {}

    static SystemTable of(Dictionaries dictionaries) {
        return new SystemTable.Builder<Row>()
                .text("database", row -> row.table().name().database())
                .text("name", row -> row.table().name().table())
                .column("uuid", "UUID", row -> row.table().id())
                .column("status", STATUS, Row::state)
                .text("origin", row -> row.table().id().toString())
                .text("type", row -> row.source().layout().typeName())
                .column(
                        "key.names",
                        "Array(String)",
                        row -> names(row.structure().keyFields()))
                .column(
                        "key.types",
                        "Array(String)",
                        row -> types(row.structure().keyFields()))
                .column(
                        "attribute.names",
                        "Array(String)",
                        row -> names(row.structure().attributes()))
                .column(
                        "attribute.types",
                        "Array(String)",
                        row -> types(row.structure().attributes()))
                .column(
                        "bytes_allocated",
                        "UInt64",
                        row -> row.status()
                                .dictionary()
                                .map(Dictionary::sizeBytes)
                                .orElse(0L))
                .column(
                        "element_count",
                        "UInt64",
                        row -> row.status()
                                .dictionary()
                                .map(Dictionary::rowCount)
                                .orElse(0))
                .text("source", row -> row.source().description())
                .column("lifetime_min", "UInt64", row -> row.lifetime().minimumSeconds())
                .column("lifetime_max", "UInt64", row -> row.lifetime().maximumSeconds())
                .column("loading_start_time", "DateTime", row -> row.status().started())
                .column(
                        "last_successful_update_time",
                        "DateTime",
                        row -> row.status().succeeded())
                .column("error_count", "UInt64", row -> row.status().errorCount())
                .column("loading_duration", "Float32", row ->
                        (double) (row.status().duration().toMillis() / 1000f))
                .text("last_exception", row -> row.status().error())
                .text("comment", row -> row.table().definition().comment())
                .build(
                        "dictionaries",
                        snapshot -> snapshot.catalog().tables().stream()
                                .flatMap(
                                        table -> DictionarySource.of(table)
                                                .map(source -> new Row(table, source, dictionaries.status(table)))
                                                .stream()));
    }

    private static List<String> names(List<Field> fields) {
        return fields.stream().map(Field::name).toList();
    }

    private static List<String> types(List<Field> fields) {
        return fields.stream().map(field -> field.type().toString()).toList();
    }
}
