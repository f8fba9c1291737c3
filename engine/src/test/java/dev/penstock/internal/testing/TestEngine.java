package dev.penstock.internal.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.Engine;
import dev.penstock.internal.EngineOptions;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ClientConnection;
import dev.penstock.spi.StatementRequest;
import dev.penstock.spi.User;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** A real engine with one session, for tests that need neither HTTP nor Kafka. */
public final class TestEngine implements AutoCloseable {
    private final EngineOptions options;
    private final Session session = new Session();
    private Engine engine;

    public TestEngine(Path directory) {
        this(EngineOptions.lone(directory, 1L << 30));
    }

    public TestEngine(EngineOptions options) {
        this.options = options;
        this.engine = Engine.open(options);
    }

    public void restart() {
        engine.close();
        engine = Engine.open(options);
    }

    /** Returns the last statement's result as TabSeparated, without its last newline. */
    public String run(String... statements) {
        String result = "";
        for (String statement : statements) {
            result = new String(run(statement.getBytes(UTF_8)), UTF_8);
        }
        return result.endsWith("\n") ? result.substring(0, result.length() - 1) : result;
    }

    public byte[] run(byte[] statement) {
        return run(new ByteArrayInputStream(statement));
    }

    public String runAs(User user, String statement) {
        return new String(
                run(
                        session,
                        new ByteArrayInputStream(statement.getBytes(UTF_8)),
                        new Caller(user, UUID.randomUUID().toString(), ClientConnection.LOCAL)),
                UTF_8);
    }

    public interface UserSession {
        /** Returns the result as TabSeparated, without its last newline. */
        String run(String statement);
    }

    /** A new session of a user of CREATE USER. */
    public UserSession signIn(String name) {
        User user = engine.storedAccounts().find(name).orElseThrow().user();
        Session own = new Session();
        return statement -> {
            Caller caller = new Caller(user, UUID.randomUUID().toString(), ClientConnection.LOCAL);
            byte[] result = run(own, new ByteArrayInputStream(statement.getBytes(UTF_8)), caller);
            return new String(result, UTF_8).replaceFirst("\n\\z", "");
        };
    }

    public byte[] run(InputStream statement) {
        return run(session, statement, Caller.local());
    }

    private byte[] run(Session session, InputStream statement, Caller caller) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try {
            engine.execute(
                    session,
                    new StatementRequest(statement, null, Map.of(), "TabSeparated", false, caller),
                    new BodyReply(output));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return output.toByteArray();
    }

    @Override
    public void close() {
        engine.close();
    }
}
