package dev.penstock.server.cli;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.server.access.TlsFiles;
import dev.penstock.server.client.ClientCredentials;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.config.ServerConfig;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which server the client calls, and as whom. */
final class ConnectionOptions {
    private static final String PASSWORD_VARIABLE = "PENSTOCK_PASSWORD";
    private static final Duration SESSION_TIMEOUT = Duration.ofHours(1);

    @Option(names = "--url", paramLabel = "U", description = "The server. Default: ${DEFAULT-VALUE}")
    private String url = "http://127.0.0.1:" + ServerConfig.DEFAULT_HTTP_PORT;

    @Option(
            names = {"-u", "--user"},
            paramLabel = "NAME",
            description = "Its password is in " + PASSWORD_VARIABLE + ", or is asked for. Default: ${DEFAULT-VALUE}")
    private String user = ClientCredentials.DEFAULT.user();

    /** Declared only to be refused. Picocli's error for an unknown option would print the password. */
    @Option(names = "--password", arity = "0..1", hidden = true)
    private @Nullable String passwordArgument;

    @Option(
            names = "--ca",
            paramLabel = "F.pem",
            description = "The certificates to trust for https. Default: the JVM's")
    private @Nullable Path authorities;

    /** A person is asked for a password only if the server wants one. */
    ServerConnection open(StandardStreams streams) throws IOException {
        if (passwordArgument != null && !passwordArgument.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Other users of the machine can see --password. Put it in " + PASSWORD_VARIABLE
                            + ", or leave it out to be asked");
        }
        if (user.contains(":")) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "--user takes only the name. The password goes in " + PASSWORD_VARIABLE);
        }
        String password = Objects.requireNonNullElse(System.getenv(PASSWORD_VARIABLE), "");
        if (password.isEmpty() && PasswordPrompt.canAsk(streams) && needsPassword()) {
            password = PasswordPrompt.ask("Password for " + user + ": ", streams);
        }
        return open(password);
    }

    private boolean needsPassword() throws IOException {
        try (ServerConnection trial = open("")) {
            return trial.isRefused();
        }
    }

    private ServerConnection open(String password) throws IOException {
        URI server = serverUrl();
        if (authorities != null && !server.getScheme().equals("https")) {
            throw new PenstockException(BAD_ARGUMENTS, "--ca protects nothing unless --url starts with https://");
        }
        TlsFiles tls = new TlsFiles(Optional.empty(), Optional.ofNullable(authorities));
        return ServerConnection.open(server, new ClientCredentials(user, password, tls), SESSION_TIMEOUT);
    }

    /** No error repeats the URL, which may hold a password. */
    private URI serverUrl() {
        String expected = "--url must look like http://127.0.0.1:8123";
        try {
            URI parsed = new URI(url.contains("://") ? url : "http://" + url);
            if (parsed.getRawUserInfo() != null) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "--url cannot hold a user or a password. Use --user and " + PASSWORD_VARIABLE);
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
