package dev.penstock.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.server.client.ClientLogin;
import dev.penstock.server.client.HttpTransport;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.importer.HiddenSecrets;
import dev.penstock.server.importer.ImportCheck;
import dev.penstock.server.importer.ImportRun;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jline.terminal.spi.SystemStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "import",
        description = {
            "Copies the definitions and the rows of a ClickHouse server into a running Penstock.",
            "Run it again to resume, or to copy what has changed. It exits with 0 once the copy is final."
        })
final class ImportCommand extends Subcommand {
    private static final String PASSWORD_VARIABLE = "CLICKHOUSE_PASSWORD";

    @Option(
            names = "--from",
            required = true,
            paramLabel = "URL",
            description = "ClickHouse's HTTP interface. It is only read.")
    private String from = "";

    @Option(
            names = "--from-user",
            paramLabel = "NAME",
            description = "Its password is in " + PASSWORD_VARIABLE + ", or is asked for. Default: ${DEFAULT-VALUE}")
    private String user = ClientLogin.DEFAULT.user();

    /** Declared only to be refused. Picocli's error for an unknown option would print the password. */
    @Option(names = "--from-password", arity = "0..1", hidden = true)
    private @Nullable String passwordArgument;

    @Option(
            names = "--from-ca",
            paramLabel = "F.pem",
            description = "The certificates to trust for ClickHouse. Default: the JVM's")
    private @Nullable Path authorities;

    @Option(
            names = {"-d", "--database"},
            paramLabel = "NAME",
            description = "A database to import. It can be repeated. Default: all")
    private List<String> databases = new ArrayList<>();

    @Option(names = "--check", description = "Changes nothing, and lists what would be refused or would differ.")
    private boolean checks;

    @Option(
            names = "--secrets",
            paramLabel = "F",
            description = "A properties file with the values that ClickHouse hides. Others are asked for.")
    private @Nullable Path secretsFile;

    @CommandLine.Mixin
    private final ConnectionOptions server = new ConnectionOptions();

    @Override
    void run(StandardStreams streams) throws IOException, InterruptedException {
        // The server on which --check tries the definitions would log its start and its stop.
        System.getProperties().putIfAbsent("penstock.log", "WARN");
        try (HttpTransport source = openSource(streams);
                ServerConnection target = server.open(streams)) {
            if (checks) {
                new ImportCheck(source, target, streams.text()).run(databases);
            } else {
                PrintStream screen = streams.isTerminal().test(SystemStream.Error)
                        ? streams.errors()
                        : new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
                new ImportRun(source, target, streams.output(), screen).run(databases, secrets(streams));
            }
        }
    }

    private HttpTransport openSource(StandardStreams streams) throws IOException {
        ServerLogin login = new ServerLogin(
                new ServerLogin.Names("--from", "--from-", PASSWORD_VARIABLE, " in ClickHouse"),
                from,
                user,
                passwordArgument,
                authorities);
        URI url = login.serverUrl();
        if (url.getRawQuery() != null) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "--from cannot hold parameters. Use --database, --from-user and " + PASSWORD_VARIABLE);
        }
        return HttpTransport.toClickHouse(
                url, login.credentials(streams, credentials -> HttpTransport.toClickHouse(url, credentials)));
    }

    private HiddenSecrets.Provider secrets(StandardStreams streams) throws IOException {
        Properties given = new Properties();
        if (secretsFile != null) {
            try (Reader text = Files.newBufferedReader(secretsFile)) {
                given.load(text);
            }
        }
        return name -> given.containsKey(name) || !PasswordPrompt.canAsk(streams)
                ? Optional.ofNullable(given.getProperty(name))
                : Optional.of(PasswordPrompt.ask("ClickHouse hides " + name + ". Its value: ", streams));
    }
}
