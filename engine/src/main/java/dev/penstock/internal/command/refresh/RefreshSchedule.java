package dev.penstock.internal.command.refresh;

import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.sql.syntax.Refresh;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.SplittableRandom;
import java.util.UUID;

/** The times that a REFRESH clause gives, in UTC, for a view in some state. */
public record RefreshSchedule(Refresh refresh, RefreshState state) {
    /** Periods of seconds are counted from a Monday, so that weeks start on one. */
    private static final long FIRST_MONDAY_SECONDS = Duration.ofDays(-3).toSeconds();

    /** When the next refresh is planned, before RANDOMIZE FOR and retries. */
    Instant planned() {
        Instant from = Instant.ofEpochMilli(state.scheduleMillis());
        if (state.scheduleMillis() == 0) {
            return from;
        }
        return refresh.kind() == Refresh.Kind.EVERY
                ? refresh.offset().after(refresh.period().after(periodStart(from)))
                : refresh.period().after(from);
    }

    /** The start of the period whose refresh is the last at or before a time. Only for EVERY. */
    Instant periodStart(Instant time) {
        Instant shifted = refresh.offset().before(time);
        Refresh.Interval period = refresh.period();
        if (period.months() == 0) {
            long seconds = shifted.getEpochSecond();
            return Instant.ofEpochSecond(seconds - Math.floorMod(seconds - FIRST_MONDAY_SECONDS, period.seconds()));
        }
        ZonedDateTime epoch = Instant.EPOCH.atZone(ZoneOffset.UTC);
        long months = ChronoUnit.MONTHS.between(epoch, shifted.atZone(ZoneOffset.UTC));
        return epoch.plusMonths(months - Math.floorMod(months, period.months())).toInstant();
    }

    /** When the next attempt starts. Its random part follows from the seed, so a restart does not change it. */
    public Instant due(UUID seed) {
        RefreshState.Attempt last = state.last();
        if (state.retry() > 0 && last != null) {
            long backoff = refresh.setting(Refresh.INITIAL_BACKOFF) << Math.min(30, state.retry() - 1);
            return Instant.ofEpochMilli(last.endMillis() + Math.min(backoff, refresh.setting(Refresh.LONGEST_BACKOFF)));
        }
        Instant planned = planned();
        if (state.scheduleMillis() == 0) {
            return planned;
        }
        double share =
                new SplittableRandom(seed.getLeastSignificantBits() ^ planned.toEpochMilli()).nextDouble(-0.5, 0.5);
        return planned.plusMillis((long) (share * 1000 * refresh.spread().leastSeconds()));
    }

    /**
     * The state after an attempt. One refresh makes up for all the periods that were missed, and one that has used up its
     * retries is skipped.
     *
     * @param wasDue false for a refresh that was only asked for, which leaves the schedule as it is
     */
    RefreshState after(RefreshState.Attempt attempt, boolean wasDue, boolean mayRetry) {
        boolean failed = !attempt.error().isEmpty();
        RefreshState.Attempt success = failed ? state.lastSuccess() : attempt;
        if (!wasDue) {
            return new RefreshState(state.scheduleMillis(), state.retry(), attempt, success);
        }
        long retries = refresh.setting(Refresh.RETRIES);
        if (failed && mayRetry && (retries < 0 || state.retry() < retries)) {
            return new RefreshState(state.scheduleMillis(), state.retry() + 1, attempt, success);
        }
        // RANDOMIZE FOR may have started it before its planned time.
        long from = refresh.kind() == Refresh.Kind.EVERY
                ? Math.max(attempt.startMillis(), planned().toEpochMilli())
                : attempt.endMillis();
        return new RefreshState(from, 0, attempt, success);
    }

    /** Whether the refresh that is due must wait for one of a view that it depends on. */
    boolean awaits(RefreshSchedule other, Instant now) {
        if (state.retry() > 0) {
            return false;
        }
        if (refresh.kind() == Refresh.Kind.EVERY && other.refresh.kind() == Refresh.Kind.EVERY) {
            Instant own = periodStart(planned().isAfter(now) ? planned() : now);
            return !other.refresh.offset().before(other.planned()).isAfter(own);
        }
        RefreshState.Attempt theirs = other.state.lastSuccess();
        return theirs == null
                || (state.last() != null && theirs.endCommit() < state.last().readCommit());
    }
}
