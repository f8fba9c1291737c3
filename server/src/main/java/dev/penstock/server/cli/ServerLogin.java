package dev.penstock.server.cli;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.server.access.TlsFiles;
import dev.penstock.server.client.ClientLogin;
import dev.penstock.server.client.HttpTransport;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The values of the options that say which server a command calls, and as whom. No error repeats one of them. */
final class ServerLogin {
    /**
     * How the command spells those options.
     *
     * @param prefix what comes before {@code user}, {@code password} and {@code ca}
     * @param place what follows the user's name in the prompt for a password
     */
    record Names(String url, String prefix, String passwordVariable, String place) {}

    interface Connector {
        HttpTransport connect(ClientLogin credentials) throws IOException;
    }

    private final Names names;
    private final String url;
    private final String user;
    private final @Nullable Path authorities;

    ServerLogin(Names names, String url, String user, @Nullable String passwordArgument, @Nullable Path authorities) {
        this.names = names;
        this.url = url;
        this.user = user;
        this.authorities = authorities;
        if (passwordArgument != null && !passwordArgument.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Other users of the machine can see %spassword. Put it in %s, or leave it out to be asked"
                            .formatted(names.prefix(), names.passwordVariable()));
        }
        if (user.contains(":")) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "%suser takes only the name. The password goes in %s"
                            .formatted(names.prefix(), names.passwordVariable()));
        }
    }

    /** A person is asked for a password only if the server wants one. */
    ClientLogin credentials(StandardStreams streams, Connector connector) throws IOException {
        if (authorities != null && !serverUrl().getScheme().equals("https")) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "%sca protects nothing unless %s starts with https://".formatted(names.prefix(), names.url()));
        }
        TlsFiles tls = new TlsFiles(Optional.empty(), Optional.ofNullable(authorities));
        ClientLogin given =
                new ClientLogin(user, Objects.requireNonNullElse(System.getenv(names.passwordVariable()), ""), tls);
        if (given.password().isEmpty() && PasswordPrompt.canAsk(streams)) {
            try (HttpTransport trial = connector.connect(given)) {
                if (trial.isRefused()) {
                    return new ClientLogin(
                            user, PasswordPrompt.ask("Password for " + user + names.place() + ": ", streams), tls);
                }
            }
        }
        return given;
    }

    URI serverUrl() {
        String expected = names.url() + " must look like http://127.0.0.1:8123";
        try {
            URI parsed = new URI(url.contains("://") ? url : "http://" + url);
            if (parsed.getRawUserInfo() != null) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "%s cannot hold a user or a password. Use %suser and %s"
                                .formatted(names.url(), names.prefix(), names.passwordVariable()));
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
