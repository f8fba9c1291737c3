package dev.penstock.server.http;

import static dev.penstock.internal.error.ErrorCode.QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING;
import static dev.penstock.internal.error.ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.QueryLimits;
import dev.penstock.internal.type.Quoting;
import java.util.HashSet;
import java.util.Set;

/** The ids of the statements that are running, each of which holds a thread. */
final class RunningStatements {
    /** More than the engine runs, so that KILL QUERY reaches it when it is full. */
    static final int LIMIT = QueryLimits.MAXIMUM_CONCURRENCY + 16;

    private final Set<String> ids = new HashSet<>();

    synchronized void add(String id) {
        if (ids.contains(id)) {
            throw new PenstockException(
                    QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING,
                    "A statement with query_id %s is still running. Wait for it, or use another id"
                            .formatted(Quoting.string(id)));
        }
        if (ids.size() >= LIMIT) {
            throw new PenstockException(
                    TOO_MANY_SIMULTANEOUS_QUERIES,
                    "The server is too busy: it has " + LIMIT + " open requests. Try again when one ends");
        }
        ids.add(id);
    }

    synchronized void remove(String id) {
        ids.remove(id);
    }
}
