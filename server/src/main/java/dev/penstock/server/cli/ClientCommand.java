package dev.penstock.server.cli;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.type.Quoting;
import dev.penstock.server.client.ScriptRunner;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.client.Shell;
import dev.penstock.server.node.ServerConfig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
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
final class ClientCommand implements Callable<Integer> {
    private static final Duration SESSION_TIMEOUT = Duration.ofHours(1);

    private final StandardStreams streams;

    @Option(names = "--url", paramLabel = "U", description = "The server. Default: ${DEFAULT-VALUE}")
    private String url = "http://127.0.0.1:" + ServerConfig.DEFAULT_HTTP_PORT;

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

    ClientCommand(StandardStreams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException {
        if (file != null && Files.isDirectory(file)) {
            throw new PenstockException(BAD_ARGUMENTS, file + " is a directory, not a script");
        }
        try (InputStream script = file == null ? InputStream.nullInputStream() : Files.newInputStream(file);
                ServerConnection connection = ServerConnection.open(serverUrl(), SESSION_TIMEOUT)) {
            if (database != null) {
                connection.query("USE " + Quoting.backquoted(database), "TabSeparated");
            }
            ScriptRunner runner =
                    new ScriptRunner(connection, Objects.requireNonNullElse(format, "TabSeparated"), streams.output());
            if (query != null || file != null) {
                byte[] statements = Objects.requireNonNullElse(query, "").getBytes(UTF_8);
                runner.run(new ByteArrayInputStream(statements), streams.input());
                runner.run(script, streams.input());
            } else if (streams.terminal()) {
                runShell(connection);
            } else {
                runner.run(streams.input(), InputStream.nullInputStream());
            }
        }
        return CommandLine.ExitCode.OK;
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

    /** No error repeats the URL, which may hold a password. */
    private URI serverUrl() {
        String expected = "--url must look like http://127.0.0.1:8123";
        try {
            URI parsed = new URI(url.contains("://") ? url : "http://" + url);
            if (parsed.getRawUserInfo() != null) {
                throw PenstockException.unsupported("A user or a password in --url");
            }
            if (parsed.getHost() == null
                    || parsed.getPort() > 65_535
                    || !List.of("http", "https").contains(parsed.getScheme())) {
                throw new PenstockException(BAD_ARGUMENTS, expected);
            }
            return parsed;
        } catch (URISyntaxException e) {
            throw new PenstockException(BAD_ARGUMENTS, expected);
        }
    }
}
