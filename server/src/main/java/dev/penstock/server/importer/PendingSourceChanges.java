package dev.penstock.server.importer;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Changes that ClickHouse has acknowledged, but that a SELECT on this server does not show yet. Counts and checksums
 * match without them, although the groups' offsets lie past their rows.
 */
final class PendingSourceChanges {
    /** @param rows a system table, and the condition under which one of its rows shows such a change */
    private record Kind(String engines, String rows, String objection) {}

    private static final List<Kind> KINDS = List.of(
            new Kind(
                    "Replicated.*",
                    "system.replicas WHERE (is_readonly OR inserts_in_queue > 0 OR log_pointer <= log_max_index)",
                    "%s may lack rows that its other replicas have. In ClickHouse, run SYSTEM SYNC REPLICA %1$s LIGHTWEIGHT"),
            new Kind(
                    ".*MergeTree",
                    "system.mutations WHERE NOT is_done",
                    "%s has an unfinished mutation. In ClickHouse, let it end with SYSTEM START MERGES %1$s, or kill it"),
            new Kind(
                    "Distributed",
                    "system.distribution_queue WHERE data_files > 0",
                    "%s has rows that it has not passed on. In ClickHouse, run SYSTEM FLUSH DISTRIBUTED %1$s"),
            new Kind(
                    "Buffer",
                    "system.tables WHERE engine = 'Buffer' AND total_bytes > 0",
                    "%s has rows that it has not passed on. In ClickHouse, run OPTIMIZE TABLE %1$s"));

    private PendingSourceChanges() {}

    /** A system table is read only if some table can have rows in it, so that the user needs no more grants. */
    static List<String> objections(ClickHouseSource source, SourceCatalog catalog) throws IOException {
        List<String> objections = new ArrayList<>();
        for (Kind kind : KINDS) {
            if (catalog.tables().stream()
                    .anyMatch(table -> table.storageEngine().matches(kind.engines()))) {
                source.rows("SELECT DISTINCT database, table FROM %s AND %s"
                                .formatted(kind.rows(), ImportSqlEndpoint.inDatabases(catalog.databaseNames())))
                        .forEach(row -> objections.add(kind.objection().formatted(QualifiedName.of(row, "table"))));
            }
        }
        return objections;
    }
}
