package dev.penstock.internal.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.command.backup.BackupCommands;
import dev.penstock.internal.command.backup.files.BackupDestinations;
import dev.penstock.internal.command.refresh.RefreshScheduler;
import dev.penstock.internal.command.statement.CommandRunner;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.internal.command.statement.StatementDispatcher;
import dev.penstock.internal.command.statement.StatementExecutor;
import dev.penstock.internal.command.statement.TemporaryTables;
import dev.penstock.internal.command.systemlog.SystemLogs;
import dev.penstock.internal.exec.job.QueryQueue;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.table.file.FileFunctions;
import dev.penstock.internal.testing.BodyReply;
import dev.penstock.spi.Caller;
import dev.penstock.spi.LogRetentionDays;
import dev.penstock.spi.StatementRequest;
import dev.penstock.spi.s3.ObjectStores;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Runs a statement on a simulated node as a client's request would, with its retries. */
final class Statements {
    private Statements() {}

    static String run(SimulatedNode replica, String statement) throws IOException {
        Path directory = replica.root();
        RunningNode node = replica.node();
        try (RunningQueries jobs = new RunningQueries(
                        1,
                        new QueryQueue(
                                1,
                                node.environment().backlog(),
                                node.environment().clock()));
                KafkaStreams streams =
                        new KafkaStreams(node.environment(), table -> new SimulatedKafka(new Faults()))) {
            SystemLogs logs = new SystemLogs(
                    directory.resolve("logs"),
                    LogRetentionDays.OFF,
                    jobs,
                    node.environment().clock());
            StatementDispatcher dispatch = new StatementDispatcher(
                    new CommandRunner(
                            node.merger(),
                            streams,
                            node.copies(),
                            new RefreshScheduler(node.environment(), jobs),
                            logs),
                    new BackupCommands(new BackupDestinations(
                            Optional.empty(), new LocalDurableFiles(), ObjectStores.NONE, directory)),
                    new FileFunctions(directory, directory, ObjectStores.NONE, Map.of()),
                    jobs,
                    node.copies(),
                    new TemporaryTables());
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            StatementRequest request = new StatementRequest(
                    new ByteArrayInputStream(statement.getBytes(UTF_8)),
                    null,
                    Map.of(),
                    "TabSeparated",
                    false,
                    Caller.local());
            new StatementExecutor(node.environment(), dispatch, jobs, logs)
                    .execute(new Session(), request, new BodyReply(output));
            return output.toString(UTF_8);
        }
    }
}
