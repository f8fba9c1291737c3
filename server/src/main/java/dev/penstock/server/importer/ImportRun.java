package dev.penstock.server.importer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Multiset;
import dev.penstock.PenstockException;
import dev.penstock.server.client.HttpTransport;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.client.StatementFailedException;
import dev.penstock.server.client.StatusLine;
import dev.penstock.server.importer.PenstockTarget.TargetTable;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * One run of the import: the definitions, the rows, and then the steps of the switch. The copy is final if nothing was
 * refused, ClickHouse had no {@link PendingSourceChanges}, and neither a table of ClickHouse nor a consumer group changed while it was made.
 */
public final class ImportRun {
    /** A session of ClickHouse's consumers lasts 45 s by default. */
    private static final int LEAVING_SECONDS = 60;

    private final ClickHouseSource source;
    private final PenstockTarget target;
    private final StatusLine line;
    private final ImportReport report;

    /** The reasons why the copy is not final. */
    private final Set<String> objections = new LinkedHashSet<>();

    /** @param screen where the progress bar goes */
    public ImportRun(HttpTransport source, ServerConnection target, OutputStream output, PrintStream screen)
            throws IOException {
        this.source = new ClickHouseSource(source);
        this.target = new PenstockTarget(target);
        this.line = new StatusLine(screen);
        this.report = new ImportReport(new PrintStream(line.above(output), true, StandardCharsets.UTF_8));
    }

    /** Imports the named databases, or all if there are no names. It fails unless the copy is final. */
    public void run(List<String> databases, HiddenSecrets.Provider secrets) throws IOException, InterruptedException {
        BehaviourDifferences.ofTimeZones(source, target).ifPresent(cause -> {
            throw new PenstockException(ErrorCode.BAD_ARGUMENTS, cause);
        });
        SourceCatalog catalog = SourceCatalog.read(source, databases, report);
        ImportJournal journal = ImportJournal.open(target);
        // A view that is created over a running Kafka table would begin to read, so this comes first.
        requireUnstarted(catalog, journal);
        new DefinitionCopier(source, target, new HiddenSecrets(secrets), report).copy(catalog);
        ConsumerGroups before = groupsOnceLeft(catalog, journal);
        objections.addAll(PendingSourceChanges.objections(source, catalog));
        try {
            copyRows(catalog, journal);
        } finally {
            line.end();
        }
        ConsumerGroups after = ConsumerGroups.read(target, catalog.databaseNames());
        List<QualifiedName> queues = kafkaTables(catalog, journal);
        queues.forEach(table -> after.objectionSince(before, table).ifPresent(objections::add));
        report.requireNoProblems("The rest is imported. Mend those, and run again");
        explainSwitch(catalog, queues, after);
    }

    private void requireUnstarted(SourceCatalog catalog, ImportJournal journal) throws IOException {
        List<QualifiedName> queues = kafkaTables(catalog, journal);
        if (!queues.isEmpty()) {
            queues.forEach(ConsumerGroups.read(target, catalog.databaseNames())::requireUnstarted);
        }
    }

    /** The consumers of a table that ClickHouse has detached stay in their group until their sessions time out. */
    private ConsumerGroups groupsOnceLeft(SourceCatalog catalog, ImportJournal journal)
            throws IOException, InterruptedException {
        List<QualifiedName> detached = kafkaTables(catalog, journal).stream()
                .filter(table -> !catalog.has(table))
                .toList();
        for (int seconds = 0; ; seconds++) {
            ConsumerGroups groups = ConsumerGroups.read(target, catalog.databaseNames());
            if (seconds == LEAVING_SECONDS || detached.stream().noneMatch(groups::hasMembers)) {
                return groups;
            }
            if (seconds == 0) {
                report.say("Waiting about " + LEAVING_SECONDS
                        + " s at most for ClickHouse's consumers to leave their groups");
            }
            TimeUnit.SECONDS.sleep(1);
        }
    }

    /** Those of the target that belong to the import. ClickHouse no longer lists one that it has detached. */
    private List<QualifiedName> kafkaTables(SourceCatalog catalog, ImportJournal journal) throws IOException {
        Set<String> imported = journal.definitions().keySet();
        return target.tables(catalog.databaseNames()).values().stream()
                .filter(table ->
                        table.engine().equals("Kafka") && (imported.contains(table.id()) || catalog.has(table.name())))
                .map(TargetTable::name)
                .toList();
    }

    private void copyRows(SourceCatalog catalog, ImportJournal journal) throws IOException {
        Map<QualifiedName, TargetTable> created = target.tables(catalog.databaseNames());
        List<SourceTable> tables = compareDefinitions(catalog, created, journal);
        Map<SourceTable, List<SourcePartition>> partitions = new LinkedHashMap<>();
        for (SourceTable table : tables) {
            if (table.hasRowsToCopy()) {
                partitions.put(table, source.partitions(table));
            } else if (table.needsFillingByHand() && target.count(table.name()) == 0 && !source.isEmpty(table)) {
                report.refused(
                        table,
                        "The rows of a " + table.storageEngine() + " table are not copied. Fill it with an INSERT");
            }
        }
        ImportProgress progress = new ImportProgress(
                line,
                partitions.values().stream()
                        .flatMap(List::stream)
                        .mapToLong(SourcePartition::sizeBytes)
                        .sum());
        for (Map.Entry<SourceTable, List<SourcePartition>> entry : partitions.entrySet()) {
            SourceTable table = entry.getKey();
            TargetTable named = requireNonNull(created.get(table.name()));
            try {
                describe(
                        table,
                        new TableCopier(source, journal, table, created.getOrDefault(named.storage(), named))
                                .copy(entry.getValue(), progress));
            } catch (StatementFailedException | PenstockException e) {
                report.refused(table, e.getMessage());
            }
        }
        for (Map.Entry<SourceTable, List<SourcePartition>> entry : partitions.entrySet()) {
            if (!versions(entry.getValue()).equals(versions(source.partitions(entry.getKey())))) {
                objections.add(entry.getKey() + " changed during the copy");
            }
        }
        source.tables(catalog.databaseNames()).stream()
                .filter(table -> !catalog.has(table.name()))
                .forEach(table -> objections.add(table + " was created during the copy"));
        reloadDictionaries(tables);
    }

    /** Returns the tables that the target has, and that ClickHouse still defines as it did at their first import. */
    private List<SourceTable> compareDefinitions(
            SourceCatalog catalog, Map<QualifiedName, TargetTable> created, ImportJournal journal) throws IOException {
        Map<String, String> digests = journal.definitions();
        List<SourceTable> current = new ArrayList<>();
        for (SourceTable table : catalog.tables()) {
            TargetTable copy = created.get(table.name());
            if (copy == null) {
                continue;
            }
            String digest = digests.remove(copy.id());
            if (digest == null) {
                journal.putDefinition(copy.id(), table);
            }
            if (digest == null || digest.equals(ImportJournal.digest(table))) {
                current.add(table);
            } else {
                report.refused(
                        table, "Its definition has changed in ClickHouse since it was imported. Drop it in Penstock");
            }
        }
        created.values().stream()
                .filter(table ->
                        digests.containsKey(table.id()) && !table.engine().equals("Kafka"))
                .forEach(table -> report.differs(table.name(), "ClickHouse no longer has it, and Penstock keeps it"));
        return current;
    }

    private void describe(SourceTable table, Multiset<TableCopier.Outcome> outcomes) {
        String counts = outcomes.elementSet().stream()
                .map(outcome ->
                        outcomes.count(outcome) + " " + String.valueOf(outcome).toLowerCase(Locale.ROOT))
                .collect(joining(", "));
        report.say("imported " + table + ": " + (outcomes.isEmpty() ? "no partitions" : "partitions: " + counts));
        if (outcomes.contains(TableCopier.Outcome.UNVERIFIED)) {
            objections.add(table + " changed during the copy");
        }
    }

    private static Map<String, Long> versions(List<SourcePartition> partitions) {
        return partitions.stream().collect(Collectors.toMap(SourcePartition::id, SourcePartition::version));
    }

    /** One that was loaded before its table was filled would keep the old rows. */
    private void reloadDictionaries(List<SourceTable> tables) throws IOException {
        for (SourceTable table : tables) {
            try {
                if (table.isLocalDictionary()) {
                    target.run("SYSTEM RELOAD DICTIONARY " + table.name());
                }
            } catch (StatementFailedException e) {
                report.refused(table, e.getMessage());
            }
        }
    }

    private void explainSwitch(SourceCatalog catalog, List<QualifiedName> queues, ConsumerGroups groups) {
        List<SourceTable> views =
                catalog.tables().stream().filter(SourceTable::isRefreshable).toList();
        if (objections.isEmpty()) {
            report.say("\nThe copy is final: counts and checksums match, and nothing changed while it was made.");
            report.say("To finish the switch, send your clients to Penstock"
                    + (queues.isEmpty() && views.isEmpty() ? "." : ", and run there:"));
            queues.forEach(table -> report.say("    SYSTEM START " + table + ";  -- " + groups.start(table)));
            views.forEach(view -> report.say("    SYSTEM START VIEW " + view + ";"));
            return;
        }
        report.say("");
        objections.forEach(report::say);
        report.say("To switch:\n1. Stop all INSERTs into ClickHouse, and run on each of its servers:");
        queues.forEach(table -> report.say("    DETACH TABLE " + table + " PERMANENTLY;"));
        views.forEach(view -> report.say("    SYSTEM STOP VIEW " + view + ";"));
        report.say("    SYSTEM STOP MERGES;");
        report.say(
                "2. Run this import again. It copies only the partitions that have changed, and prints the last step.");
        throw new PenstockException(ErrorCode.ABORTED, "The copy is not final, so start nothing in Penstock yet");
    }
}
