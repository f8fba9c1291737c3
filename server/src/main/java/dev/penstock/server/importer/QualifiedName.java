package dev.penstock.server.importer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.spi.SqlQuoting;

/** The name of a table with its database. It prints as SQL. */
record QualifiedName(String database, String table) {
    static QualifiedName of(JsonNode row, String tableColumn) {
        return new QualifiedName(
                row.path("database").asText(), row.path(tableColumn).asText());
    }

    /** The condition that picks the table's rows from a system table such as {@code system.parts}. */
    String condition() {
        return "database = %s AND table = %s".formatted(SqlQuoting.string(database), SqlQuoting.string(table));
    }

    @Override
    public String toString() {
        return SqlQuoting.name(database) + "." + SqlQuoting.name(table);
    }
}
