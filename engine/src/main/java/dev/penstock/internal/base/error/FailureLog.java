package dev.penstock.internal.base.error;

import dev.penstock.PenstockException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Keeps work that is retried from flooding the log. It logs the first failure, a changed error at most once a minute,
 * and the recovery.
 */
public final class FailureLog {
    /** The least time between two warnings. An error's text may differ at each try, as when it names a new file. */
    private static final Duration PAUSE = Duration.ofMinutes(1);

    private final Logger log;
    private final String subject;
    private final InstantSource clock;

    private @Nullable String logged;
    private Instant began = Instant.EPOCH;
    private Instant loggedAt = Instant.EPOCH;

    public FailureLog(Logger log, String subject, InstantSource clock) {
        this.log = log;
        this.subject = subject;
        this.clock = clock;
    }

    /** The stack trace of an unexpected cause is logged too. */
    public synchronized void failed(String text, @Nullable Throwable cause) {
        Instant now = clock.instant();
        if (logged == null) {
            began = now;
        } else if (logged.equals(text) || Duration.between(loggedAt, now).abs().compareTo(PAUSE) < 0) {
            return;
        }
        logged = text;
        loggedAt = now;
        log.warn("{}: {}", subject, text, cause instanceof PenstockException ? null : cause);
    }

    /** Says nothing unless a failure came before. */
    public synchronized void ended(String text) {
        if (logged != null) {
            logged = null;
            log.info(
                    "{}: {}, after {} s",
                    subject,
                    text,
                    Duration.between(began, clock.instant()).toSeconds());
        }
    }
}
