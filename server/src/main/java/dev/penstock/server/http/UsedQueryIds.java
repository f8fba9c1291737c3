package dev.penstock.server.http;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The latest ids of the statements that were sent with run_once. Browsers and proxies may send a request again when its
 * connection breaks, although the server has run it, and that would repeat an INSERT.
 */
final class UsedQueryIds {
    static final int LIMIT = 10_000;

    private final Set<String> ids = new LinkedHashSet<>();

    /** Throws if the id has been used. */
    synchronized void add(String id) {
        if (!ids.add(id)) {
            throw new PenstockException(
                    ErrorCode.QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING,
                    "A statement with query_id %s has been received before, and run_once refuses a repeat. Use another id"
                            .formatted(SqlQuoting.string(id)));
        }
        if (ids.size() > LIMIT) {
            ids.remove(ids.iterator().next());
        }
    }
}
