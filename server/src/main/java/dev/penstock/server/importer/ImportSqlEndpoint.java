package dev.penstock.server.importer;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.Collection;
import java.util.List;

/** The queries that ClickHouse and Penstock answer alike. */
interface ImportSqlEndpoint {
    ObjectMapper JSON = new ObjectMapper();

    record StoredColumn(String name, String type) {}

    /** Runs a statement, and returns its result as text. */
    String run(String statement) throws IOException;

    default List<JsonNode> rows(String query) throws IOException {
        return JSON.readerFor(JsonNode.class)
                .<JsonNode>readValues(run(query + " FORMAT JSONEachRow"))
                .readAll();
    }

    /** The result of a query that has one column. */
    default List<String> values(String query) throws IOException {
        return rows(query).stream().map(row -> row.elements().next().asText()).toList();
    }

    default long count(QualifiedName table) throws IOException {
        return Long.parseLong(values("SELECT count() FROM " + table).get(0));
    }

    default String timeZone() throws IOException {
        return values("SELECT timezone()").get(0);
    }

    default List<StoredColumn> storedColumns(QualifiedName table) throws IOException {
        return rows("SELECT name, type FROM system.columns WHERE " + table.condition()
                        + " AND default_kind NOT IN ('ALIAS', 'EPHEMERAL') ORDER BY position")
                .stream()
                .map(row -> new StoredColumn(
                        row.path("name").asText(), row.path("type").asText()))
                .toList();
    }

    /** The condition that picks the rows of some databases from a system table. */
    static String inDatabases(Collection<String> databases) {
        return databases.isEmpty()
                ? "0"
                : databases.stream().map(SqlQuoting::string).collect(joining(", ", "database IN (", ")"));
    }

    static String names(List<StoredColumn> columns) {
        return columns.stream()
                .map(column -> SqlQuoting.backquoted(column.name()))
                .collect(joining(", "));
    }
}
