package dev.penstock.server.request;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.QueryLimits;
import dev.penstock.spi.SqlQuoting;
import java.util.HashSet;
import java.util.Set;

/**
 * Limits the number of statement requests in progress, each of which holds a thread, and refuses a query_id that is
 * already running.
 */
public final class ActiveRequests {
    /** More than the engine runs, so that KILL QUERY reaches it when it is full. */
    public static final int LIMIT = QueryLimits.MAXIMUM_CONCURRENCY + QueryLimits.RESERVED_SLOTS;

    private final Set<String> ids = new HashSet<>();
    private int requests;

    /** Counts a request until its response has been sent, however slowly the client reads. */
    public synchronized void enter() {
        if (requests >= LIMIT) {
            throw new PenstockException(
                    ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                    "The server is too busy: it has " + LIMIT + " open requests. Try again when one ends");
        }
        requests++;
    }

    public synchronized void leave() {
        requests--;
    }

    public synchronized void add(String id) {
        if (!ids.add(id)) {
            throw new PenstockException(
                    ErrorCode.QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING,
                    "A statement with query_id %s is still running. Wait for it, or use another id"
                            .formatted(SqlQuoting.string(id)));
        }
    }

    public synchronized void remove(String id) {
        ids.remove(id);
    }
}
