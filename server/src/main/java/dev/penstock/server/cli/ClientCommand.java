package dev.penstock.server.cli;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.server.client.ProgressDisplay;
import dev.penstock.server.client.ScriptRunner;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.client.Shell;
import dev.penstock.spi.SqlQuoting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.spi.SystemStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "client",
        description = {
            "Sends statements to a server.",
            "On a terminal it is a shell. Otherwise it runs the script in -q, in --file or on standard input, and stops"
                    + " at the first error."
        })
final class ClientCommand extends Subcommand {
    @CommandLine.Mixin
    private final ConnectionOptions server = new ConnectionOptions();

    @Option(
            names = {"-q", "--query"},
            paramLabel = "SQL",
            description = "Statements to run. An INSERT without rows of its own reads them from standard input.")
    private @Nullable String query;

    @Option(names = "--file", paramLabel = "F", description = "A script to run, after the statements of -q.")
    private @Nullable Path file;

    @Option(
            names = {"-d", "--database"},
            paramLabel = "NAME",
            description = "The database to start in.")
    private @Nullable String database;

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description = "The format of results. Default: PrettyCompact in the shell, and TabSeparated otherwise")
    private @Nullable String format;

    @Override
    void run(StandardStreams streams) throws IOException {
        if (file != null && Files.isDirectory(file)) {
            throw new PenstockException(BAD_ARGUMENTS, file + " is a directory, not a script");
        }
        try (InputStream script = file == null ? InputStream.nullInputStream() : Files.newInputStream(file);
                ServerConnection connection = server.open(streams)) {
            if (database != null) {
                connection.query("USE " + SqlQuoting.backquoted(database));
            }
            if (query == null && file == null && streams.isInteractive()) {
                runShell(connection);
            } else {
                runScripts(connection, script, streams);
            }
        }
    }

    private void runScripts(ServerConnection connection, InputStream script, StandardStreams streams)
            throws IOException {
        ProgressDisplay progress = new ProgressDisplay(
                connection,
                Optional.of(streams.errors())
                        .filter(errors -> streams.isTerminal().test(SystemStream.Error)),
                streams.isTerminal().test(SystemStream.Output));
        ScriptRunner runner =
                new ScriptRunner(progress, Objects.requireNonNullElse(format, "TabSeparated"), streams.output());
        // Ctrl-C and SIGTERM end the process, and its statement with it.
        Runtime.getRuntime().addShutdownHook(new Thread(connection::cancel));
        if (query == null && file == null) {
            runner.run(streams.input(), InputStream.nullInputStream(), 0);
        } else {
            byte[] statements = Objects.requireNonNullElse(query, "").getBytes(UTF_8);
            runner.run(new ByteArrayInputStream(statements), streams.input(), streams.inputBytes());
            runner.run(script, streams.input(), streams.inputBytes());
        }
    }

    private void runShell(ServerConnection connection) throws IOException {
        Path history = Path.of(System.getProperty("user.home"), ".penstock_history");
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .encoding(UTF_8)
                .graphemeCluster(false)
                .build()) {
            new Shell(connection, Objects.requireNonNullElse(format, "PrettyCompact"), terminal, history).run();
        }
    }
}
