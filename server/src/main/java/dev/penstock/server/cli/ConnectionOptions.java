package dev.penstock.server.cli;

import dev.penstock.server.client.ClientLogin;
import dev.penstock.server.client.HttpTransport;
import dev.penstock.server.client.ServerConnection;
import dev.penstock.server.config.ServerConfig;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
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
    private String user = ClientLogin.DEFAULT.user();

    /** Declared only to be refused. Picocli's error for an unknown option would print the password. */
    @Option(names = "--password", arity = "0..1", hidden = true)
    private @Nullable String passwordArgument;

    @Option(
            names = "--ca",
            paramLabel = "F.pem",
            description = "The certificates to trust for https. Default: the JVM's")
    private @Nullable Path authorities;

    ServerConnection open(StandardStreams streams) throws IOException {
        ServerLogin login = new ServerLogin(
                new ServerLogin.Names("--url", "--", PASSWORD_VARIABLE, ""), url, user, passwordArgument, authorities);
        URI server = login.serverUrl();
        return ServerConnection.open(
                server, login.credentials(streams, given -> HttpTransport.toPenstock(server, given)), SESSION_TIMEOUT);
    }
}
