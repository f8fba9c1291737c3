package dev.penstock.internal.sql.syntax;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The REFRESH clause of a materialized view.
 *
 * @param spread the interval of RANDOMIZE FOR
 * @param appends whether a refresh adds its rows. Otherwise they replace those of the target
 * @param startsEmpty whether the CREATE has EMPTY. That is not stored
 */
public record Refresh(
        Kind kind,
        Interval period,
        Interval offset,
        Interval spread,
        List<TableName> dependencies,
        SettingsClause settings,
        boolean appends,
        boolean startsEmpty) {
    public static final String RETRIES = "refresh_retries";
    public static final String INITIAL_BACKOFF = "refresh_retry_initial_backoff_ms";
    public static final String LONGEST_BACKOFF = "refresh_retry_max_backoff_ms";
    public static final Map<String, Long> DEFAULT_SETTINGS =
            Map.of(RETRIES, 2L, INITIAL_BACKOFF, 100L, LONGEST_BACKOFF, 60_000L);

    public enum Kind {
        EVERY,
        AFTER,
        /** The clause has only DEPENDS ON. */
        DEPENDENT
    }

    /** A number of months or of seconds, never both. */
    public record Interval(long months, long seconds) {
        public static final Interval ZERO = new Interval(0, 0);

        /** A month counts with its shortest length. */
        public long leastSeconds() {
            return seconds + Duration.ofDays(28 * months).toSeconds();
        }

        public Instant after(Instant start) {
            return start.atZone(ZoneOffset.UTC)
                    .plusMonths(months)
                    .plusSeconds(seconds)
                    .toInstant();
        }

        public Instant before(Instant end) {
            return end.atZone(ZoneOffset.UTC)
                    .minusMonths(months)
                    .minusSeconds(seconds)
                    .toInstant();
        }
    }

    public long setting(String name) {
        String given = settings.texts().get(name);
        return given == null ? requireNonNull(DEFAULT_SETTINGS.get(name)) : Long.parseLong(given);
    }

    public Refresh startingEmpty() {
        return new Refresh(kind, period, offset, spread, dependencies, settings, appends, true);
    }

    /** With the database in the name of each dependency. */
    public Refresh in(String database) {
        return mapDependencies(name -> name.in(database));
    }

    Refresh mapDependencies(UnaryOperator<TableName> change) {
        List<TableName> names = dependencies.stream().map(change).toList();
        return new Refresh(kind, period, offset, spread, names, settings, appends, startsEmpty);
    }
}
