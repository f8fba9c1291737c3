package dev.penstock.internal.command.system;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.meta.catalog.NamedCollection;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** {@code system.named_collections}. As in ClickHouse, it hides every value. */
final class NamedCollectionsTable {
    private record Row(String name, String source, Set<String> keys, String statement) {}

    private NamedCollectionsTable() {}

    static SystemTable of(KafkaConfig config) {
        return new SystemTable.Builder<Row>()
                .text("name", Row::name)
                .column(
                        "collection",
                        "Map(String, String)",
                        row -> row.keys().stream()
                                .map(key -> List.of(Bytes.of(key), Bytes.of(SecretMasking.HIDDEN)))
                                .toList())
                .text("source", Row::source)
                .text("create_query", Row::statement)
                .build(
                        "named_collections",
                        snapshot -> Stream.concat(
                                        config.collections().entrySet().stream().map(NamedCollectionsTable::configured),
                                        snapshot.collections().values().stream().map(NamedCollectionsTable::created))
                                .sorted(Comparator.comparing(Row::name)));
    }

    private static Row configured(Map.Entry<String, Map<String, String>> collection) {
        return new Row(
                collection.getKey(),
                "CONFIG",
                new TreeSet<>(collection.getValue().keySet()),
                "");
    }

    private static Row created(NamedCollection collection) {
        Set<String> keys = new TreeSet<>(collection.values().keySet());
        String assignments = keys.stream()
                .map(key -> Arrays.stream(key.split("\\.", -1))
                                .map(SqlQuoting::name)
                                .collect(joining("."))
                        + " = " + SqlQuoting.string(SecretMasking.HIDDEN)
                        + Optional.ofNullable(collection.overridable().get(key))
                                .map(overridable -> overridable ? " OVERRIDABLE" : " NOT OVERRIDABLE")
                                .orElse(""))
                .collect(joining(", "));
        return new Row(
                collection.name(),
                "SQL",
                keys,
                "CREATE NAMED COLLECTION " + SqlQuoting.name(collection.name()) + " AS " + assignments);
    }
}
