package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.INVALID_SESSION_TIMEOUT;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static dev.penstock.spi.ErrorCode.SESSION_IS_LOCKED;
import static dev.penstock.spi.ErrorCode.SESSION_NOT_FOUND;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.server.request.RequestErrors;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.User;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that clients name with session_id. A session serves one request at a time, and expires only while it is
 * idle.
 */
final class SessionRegistry {
    static final int LIMIT = 100_000;

    private static final long DEFAULT_TIMEOUT_SECONDS = 60;
    private static final long LONGEST_TIMEOUT_SECONDS = 3600;

    private final InstantSource clock;
    private final Map<Id, Idle> idle = new HashMap<>();
    private final Set<Id> busy = new HashSet<>();

    SessionRegistry(InstantSource clock) {
        this.clock = clock;
    }

    /** A session's name includes its user, so that no user can enter or change another's session. */
    record Id(User user, String name) {}

    /** What a request asks of its session. Without an id, the session lasts for that request. */
    record SessionOptions(@Nullable Id id, Duration timeout, boolean mustExist, boolean closes) {
        static SessionOptions takeFrom(RequestParameters parameters, User user) {
            return new SessionOptions(
                    parameters
                            .take("session_id")
                            .map(name -> new Id(user, RequestErrors.checkIdentifier("session_id", name)))
                            .orElse(null),
                    Duration.ofSeconds(parameters.takeNumber(
                            "session_timeout",
                            DEFAULT_TIMEOUT_SECONDS,
                            LONGEST_TIMEOUT_SECONDS,
                            INVALID_SESSION_TIMEOUT)),
                    parameters.takeFlag("session_check"),
                    parameters.takeFlag("close_session"));
        }
    }

    private record Idle(Session session, Instant expiry) {}

    /** The caller must give the session back with {@link #release}. */
    synchronized Session acquire(SessionOptions options) {
        Id id = options.id();
        if (id == null) {
            return new Session();
        }
        if (busy.contains(id)) {
            throw new PenstockException(
                    SESSION_IS_LOCKED,
                    "Session %s is running another statement. Wait for it, or use another session"
                            .formatted(SqlQuoting.string(id.name())));
        }
        Idle found = idle.remove(id);
        Session session =
                found != null && found.expiry().isAfter(clock.instant()) ? found.session() : create(id, options);
        session.expireAt(Instant.MAX);
        busy.add(id);
        return session;
    }

    synchronized void release(SessionOptions options, Session session) {
        Id id = options.id();
        Instant expiry =
                id == null || options.closes() ? Instant.MIN : clock.instant().plus(options.timeout());
        session.expireAt(expiry);
        if (id != null) {
            busy.remove(id);
            if (!options.closes()) {
                idle.put(id, new Idle(session, expiry));
            }
        }
    }

    private Session create(Id id, SessionOptions options) {
        if (options.mustExist()) {
            throw new PenstockException(
                    SESSION_NOT_FOUND,
                    "Session %s does not exist: it has expired, or the server has restarted"
                            .formatted(SqlQuoting.string(id.name())));
        }
        if (isFull()) {
            Instant now = clock.instant();
            idle.values().removeIf(entry -> !entry.expiry().isAfter(now));
        }
        if (isFull()) {
            throw new PenstockException(
                    LIMIT_EXCEEDED,
                    "The server holds %d sessions already. Reuse a session_id, or end sessions with close_session=1"
                            .formatted(LIMIT));
        }
        return new Session();
    }

    private boolean isFull() {
        return idle.size() + busy.size() >= LIMIT;
    }
}
