package dev.penstock.server.testing;

import dev.penstock.internal.Engine;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.access.Authenticator;
import dev.penstock.server.access.BearerTokens;
import dev.penstock.server.access.Logins;
import dev.penstock.server.http.HttpInterface;
import dev.penstock.server.iceberg.RestCatalog;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.request.StatementRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A second HTTP interface to the shared engine, with a fault around each statement. */
public final class FaultyServer {
    private FaultyServer() {}

    public static HttpInterface start(Path directory, Duration idleTimeout, UnaryOperator<StatementRunner> fault)
            throws IOException {
        HttpInterface http = HttpInterface.bind(0, AccessConfig.LOCAL, idleTimeout);
        Engine engine = Fixture.server().engine();
        Authenticator users = new Authenticator(AccessConfig.LOCAL, FixedAccounts.NONE);
        http.serve(
                new Logins(users),
                new ActiveRequests(),
                fault.apply(engine::execute),
                (path, user) -> Optional.empty(),
                new RestCatalog(engine.icebergTables()),
                new BearerTokens(users, engine::tokenKey, InstantSource.system()),
                directory);
        return http;
    }

    /** Each statement writes its whole result, and then fails. */
    public static HttpInterface failingAtTheEnd(Path directory, RuntimeException error) throws IOException {
        return start(directory, Duration.ofMinutes(1), engine -> (session, request, reply) -> {
            engine.execute(session, request, reply);
            throw error;
        });
    }
}
