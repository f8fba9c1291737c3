package dev.penstock.server.importer;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.client.ClientLogin;
import dev.penstock.server.client.HttpTransport;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.client.StatementFailedException;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Lists what an import would refuse, and what would differ. It tries the definitions on a server of its own that has
 * the target's macros, and only reads from ClickHouse and from the target.
 */
public final class ImportCheck {
    private static final Duration SESSION_TIMEOUT = Duration.ofHours(1);

    private final ClickHouseSource source;
    private final PenstockTarget target;
    private final ImportReport report;

    public ImportCheck(HttpTransport source, ServerConnection target, PrintStream output) throws IOException {
        this.source = new ClickHouseSource(source);
        this.target = new PenstockTarget(target);
        this.report = new ImportReport(output);
    }

    /** Checks the named databases, or all if there are no names. It fails if anything would be refused. */
    public void run(List<String> databases) throws IOException {
        SourceCatalog catalog = SourceCatalog.read(source, databases, report);
        BehaviourDifferences.ofTimeZones(source, target).ifPresent(cause -> report.refused("server", cause));
        BehaviourDifferences.list(source, catalog, report);
        Set<QualifiedName> existing = target.tables(catalog.databaseNames()).keySet();
        catalog.tables().stream()
                .filter(table -> existing.contains(table.name()))
                .forEach(table -> report.differs(table, "Penstock has it already, and keeps its own definition"));
        Path directory = Files.createTempDirectory("penstock-import-");
        try (PenstockServer server = PenstockServer.start(trialConfig(directory));
                ServerConnection connection =
                        ServerConnection.open(server.url(), ClientLogin.DEFAULT, SESSION_TIMEOUT)) {
            tryOn(new PenstockTarget(connection), catalog);
        } finally {
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        report.requireNoProblems("An import would leave those out");
        report.say("Nothing would be refused. Tables, views and dictionaries: "
                + catalog.tables().size());
    }

    private ServerConfig trialConfig(Path directory) throws IOException {
        Map<String, String> macros = new HashMap<>();
        target.rows("SELECT macro, substitution FROM system.macros")
                .forEach(row -> macros.put(
                        row.path("macro").asText(), row.path("substitution").asText()));
        return ServerConfig.defaults()
                .withHttpPort(0)
                .withDataDirectory(directory)
                .withMacros(macros)
                .withTimeZone(target.timeZone());
    }

    private void tryOn(PenstockTarget trial, SourceCatalog catalog) throws IOException {
        addStandIns(trial, catalog);
        HiddenSecrets hidden = new HiddenSecrets(name -> {
            report.differs(name, "ClickHouse hides it, so the import asks for it");
            return Optional.of(SecretMasking.HIDDEN);
        });
        new DefinitionCopier(source, trial, hidden, report).copy(catalog);
        Set<QualifiedName> created = trial.tables(catalog.databaseNames()).keySet();
        for (SourceTable table : catalog.tables()) {
            if (table.hasRowsToCopy() && created.contains(table.name())) {
                tryRows(trial, table);
            }
        }
    }

    /** Definers and named collections have to exist. Neither server shows enough to copy them, and the trial uses neither. */
    private void addStandIns(PenstockTarget trial, SourceCatalog catalog) throws IOException {
        for (String user : target.values("SELECT name FROM system.users WHERE name != 'default'")) {
            trial.run("CREATE USER " + SqlQuoting.backquoted(user) + " HOST NONE");
            trial.run("GRANT ALL ON *.* TO " + SqlQuoting.backquoted(user));
        }
        List<String> existing = target.collections();
        for (String name : catalog.collections()) {
            if (existing.contains(name)
                    || source.collection(name)
                            .filter(statement -> statement.contains(SecretMasking.HIDDEN))
                            .isPresent()) {
                report.differs(
                        "named collection " + SqlQuoting.name(name),
                        existing.contains(name)
                                ? "Penstock has it already, and keeps its own values"
                                : "ClickHouse hides its values, so they are not checked, and the import asks for them");
                trial.run("CREATE NAMED COLLECTION " + SqlQuoting.name(name) + " AS kafka_broker_list = 'unused:9092',"
                        + " kafka_topic_list = 'unused', kafka_group_name = 'unused', kafka_format = 'JSONEachRow'");
            }
        }
    }

    /** Even with no rows, these queries fail for a type that cannot travel or be compared. */
    private void tryRows(PenstockTarget trial, SourceTable table) throws IOException {
        try {
            RowChecksum checksum = new RowChecksum(source.storedColumns(table.storage()));
            trial.run("SELECT " + ImportSqlEndpoint.names(checksum.columns()) + " FROM " + table.name()
                    + " FORMAT RowBinary");
            checksum.of(trial, table.name().toString());
            if (!checksum.leftOut().isEmpty()) {
                report.differs(
                        table,
                        "The states in " + ImportSqlEndpoint.names(checksum.leftOut())
                                + " are copied, but the checksum leaves them out");
            }
        } catch (StatementFailedException e) {
            report.refused(table, e.getMessage());
        }
    }
}
