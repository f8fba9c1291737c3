package dev.penstock.internal.table.query;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The standard's views over the system tables. Each has its columns twice, in lower case and in upper case. */
public final class InformationSchema {
    private static final String DATABASE = "information_schema";

    private record View(String source, List<Map.Entry<String, String>> columns) {}

    private static final Map<String, View> VIEWS = Map.of(
            "schemata",
            new View(
                    "databases",
                    List.of(
                            Map.entry("catalog_name", "name"),
                            Map.entry("schema_name", "name"),
                            Map.entry("schema_owner", "'default'"))),
            "tables",
            new View(
                    "tables",
                    List.of(
                            Map.entry("table_catalog", "database"),
                            Map.entry("table_schema", "database"),
                            Map.entry("table_name", "name"),
                            Map.entry("table_type", """
                            multiIf(engine LIKE '%View', 'VIEW', engine LIKE 'System%', 'SYSTEM VIEW', \
                            engine LIKE '%MergeTree', 'BASE TABLE', 'FOREIGN TABLE')"""),
                            Map.entry("table_rows", "total_rows"),
                            Map.entry("data_length", "total_bytes"),
                            Map.entry("table_comment", "toNullable(comment)"))),
            "columns",
            new View(
                    "columns",
                    List.of(
                            Map.entry("table_catalog", "database"),
                            Map.entry("table_schema", "database"),
                            Map.entry("table_name", "table"),
                            Map.entry("column_name", "name"),
                            Map.entry("ordinal_position", "position"),
                            Map.entry("column_default", "default_expression"),
                            Map.entry("is_nullable", "toString(type LIKE 'Nullable(%)')"),
                            Map.entry("data_type", "type"),
                            Map.entry("column_comment", "comment"),
                            Map.entry("column_type", "type"))));

    private InformationSchema() {}

    /** A user's own database of that name wins. */
    public static boolean holds(TableName name, Catalog catalog) {
        return DATABASE.equalsIgnoreCase(name.database())
                && catalog.findDatabase(name.requireDatabase()).isEmpty();
    }

    static Query view(TableName name) {
        View view = VIEWS.get(name.table().toLowerCase(Locale.ROOT));
        if (view == null) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_TABLE,
                    "Table " + name + " does not exist or is not supported. There are schemata, tables and columns");
        }
        String columns = Stream.concat(
                        view.columns().stream().map(column -> column.getValue() + " AS " + column.getKey()),
                        view.columns().stream()
                                .map(column -> column.getKey() + " AS "
                                        + column.getKey().toUpperCase(Locale.ROOT)))
                .collect(Collectors.joining(", "));
        return Parser.viewQuery("SELECT " + columns + " FROM system." + view.source());
    }
}
