package dev.penstock.server.importer;

import dev.penstock.PenstockException;
import dev.penstock.server.client.StatementFailedException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Creates what the target lacks of ClickHouse's definitions. A statement that is refused is tried again after others
 * have run, so the server's own analysis settles the order, whatever a definition refers to.
 */
final class DefinitionCopier {
    private static final List<String> LATER_ENGINES = List.of("Dictionary", "View", "MaterializedView");

    /** @param database in which names without one are looked up */
    private record Creation(String subject, String database, String statement) {}

    private final ClickHouseSource source;
    private final PenstockTarget target;
    private final HiddenSecrets hidden;
    private final ImportReport report;
    private final List<Creation> pending = new ArrayList<>();

    DefinitionCopier(ClickHouseSource source, PenstockTarget target, HiddenSecrets hidden, ImportReport report) {
        this.source = source;
        this.target = target;
        this.hidden = hidden;
        this.report = report;
    }

    void copy(SourceCatalog catalog) throws IOException {
        for (ClickHouseSource.Database database : catalog.databases()) {
            target.createDatabase(database);
        }
        source.functions()
                .forEach((name, statement) -> pending.add(new Creation(
                        "function " + SqlQuoting.name(name),
                        "default",
                        statement.replaceFirst("^CREATE (OR REPLACE )?FUNCTION ", "CREATE FUNCTION IF NOT EXISTS "))));
        List<String> collections = target.collections();
        for (String name : catalog.collections()) {
            if (!collections.contains(name)) {
                addCollection(name);
            }
        }
        Set<QualifiedName> existing = target.tables(catalog.databaseNames()).keySet();
        for (SourceTable table : catalog.tables().stream()
                .filter(table -> !existing.contains(table.name()))
                .sorted(Comparator.comparing(table -> LATER_ENGINES.indexOf(table.engine())))
                .toList()) {
            addTable(table);
        }
        createPending();
    }

    private void addCollection(String name) throws IOException {
        String subject = "named collection " + SqlQuoting.name(name);
        try {
            String statement = source.collection(name)
                    .orElseThrow(
                            () -> new PenstockException(
                                    ErrorCode.BAD_ARGUMENTS,
                                    "ClickHouse does not show it to this user. Grant SHOW NAMED COLLECTIONS, or create it in Penstock"));
            pending.add(new Creation(subject, "default", hidden.fill(name, statement)));
        } catch (StatementFailedException | PenstockException e) {
            report.refused(subject, e.getMessage());
        }
    }

    /** Nobody is asked for a secret that Penstock would not use, such as that of an engine which it lacks. */
    private void addTable(SourceTable table) throws IOException {
        QualifiedName name = table.name();
        boolean usesSecrets = table.isKafka()
                || (table.engine().equals("Dictionary") && table.statement().contains(" SOURCE(HTTP("));
        try {
            pending.add(new Creation(
                    name.toString(),
                    name.database(),
                    usesSecrets
                            ? hidden.fill(name.database() + "." + name.table(), table.statement())
                            : table.statement()));
        } catch (PenstockException e) {
            report.refused(name, e.getMessage());
        }
    }

    private void createPending() throws IOException {
        Map<Creation, String> refusals = new LinkedHashMap<>();
        int triedCount;
        do {
            triedCount = pending.size();
            refusals.clear();
            for (Creation creation : pending) {
                try {
                    target.run("USE " + SqlQuoting.backquoted(creation.database()));
                    target.run(creation.statement());
                } catch (StatementFailedException e) {
                    refusals.put(creation, String.valueOf(e.getMessage()));
                }
            }
            pending.removeIf(creation -> !refusals.containsKey(creation));
        } while (pending.size() < triedCount);
        refusals.forEach((creation, cause) -> report.refused(creation.subject(), hidden.hideIn(cause)));
    }
}
