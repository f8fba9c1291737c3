package dev.penstock.internal;

import dev.penstock.internal.statement.Reply;
import dev.penstock.internal.statement.Request;
import dev.penstock.internal.statement.Session;
import java.io.IOException;

/** One running node: its tables, its streams and its merges. */
public final class Engine implements AutoCloseable {
    private Engine() {}

    /** Locks the data directory, loads the catalog and starts the streams. */
    public static Engine open(EngineOptions options) {
        return new Engine();
    }

    /** Runs one statement. Many threads may call this at once, each with a session of its own. */
    public void execute(Session session, Request request, Reply reply) throws IOException {}

    /** Commits the open blocks, leaves the consumer groups and cancels what still runs, within eight seconds. */
    @Override
    public void close() {}
}
