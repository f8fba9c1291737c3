package dev.penstock.server.importer;

import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The databases that are imported, and their tables. */
record SourceCatalog(List<ClickHouseSource.Database> databases, List<SourceTable> tables) {
    /** @param wanted the names of databases, or none for all */
    static SourceCatalog read(ClickHouseSource source, List<String> wanted, ImportReport report) throws IOException {
        List<ClickHouseSource.Database> databases = new ArrayList<>();
        for (ClickHouseSource.Database database : source.databases(wanted)) {
            if (database.hasOwnTables()) {
                databases.add(database);
            } else {
                report.refused(
                        SqlQuoting.name(database.name()),
                        "The database engine " + database.engine()
                                + " is not supported. Name the other databases with --database");
            }
        }
        return new SourceCatalog(
                databases,
                source.tables(
                        databases.stream().map(ClickHouseSource.Database::name).toList()));
    }

    List<String> databaseNames() {
        return databases.stream().map(ClickHouseSource.Database::name).toList();
    }

    boolean has(QualifiedName name) {
        return tables.stream().anyMatch(table -> table.name().equals(name));
    }

    /** The named collections that the tables use. */
    List<String> collections() {
        return tables.stream()
                .flatMap(table -> table.collection().stream())
                .distinct()
                .toList();
    }
}
