package dev.penstock.internal.command.system.kafka;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.ToLongFunction;

/** What one Kafka table has read, and how far behind it was, in the last day. The recent past is kept in finer steps. */
final class IngestHistory {
    static final Duration FINEST_STEP = Duration.ofSeconds(5);

    /** Counts of what was committed, since the consumers started or within an interval. */
    record Totals(long rows, long bytes, long deadLetters) {
        static final Totals NONE = new Totals(0, 0, 0);

        private Totals plus(Totals other) {
            return new Totals(rows + other.rows, bytes + other.bytes, deadLetters + other.deadLetters);
        }

        /** Consumers that have been started again count from 0. */
        private Totals since(Totals earlier) {
            return rows < earlier.rows || bytes < earlier.bytes || deadLetters < earlier.deadLetters
                    ? this
                    : new Totals(rows - earlier.rows, bytes - earlier.bytes, deadLetters - earlier.deadLetters);
        }
    }

    /** The lags are the highest that were sampled in the interval. */
    record Interval(Duration step, Instant start, Instant end, Totals totals, long lag, long lagSeconds) {
        private Interval then(Interval next) {
            return new Interval(
                    step,
                    start,
                    next.end,
                    totals.plus(next.totals),
                    Math.max(lag, next.lag),
                    Math.max(lagSeconds, next.lagSeconds));
        }

        double perSecond(ToLongFunction<Totals> counter) {
            return counter.applyAsLong(totals)
                    * 1000.0
                    / Duration.between(start, end).toMillis();
        }
    }

    private record Series(Duration step, Duration span, Deque<Interval> intervals) {
        Series(Duration step, Duration span) {
            this(step, span, new ArrayDeque<>());
        }

        /** The last interval grows until the clock has passed a multiple of the step. */
        void add(Interval next) {
            Interval last = intervals.peekLast();
            boolean isOpen = last != null && isSameStep(last.start(), last.end(), step);
            intervals.addLast(isOpen ? intervals.removeLast().then(next) : next);
            while (intervals.size() > span.dividedBy(step)) {
                intervals.removeFirst();
            }
        }
    }

    private final List<Series> series = List.of(
            new Series(FINEST_STEP, Duration.ofMinutes(10)),
            new Series(Duration.ofSeconds(30), Duration.ofHours(1)),
            new Series(Duration.ofMinutes(10), Duration.ofDays(1)));
    private Totals lastTotals = Totals.NONE;

    static boolean isSameStep(Instant one, Instant other, Duration step) {
        return one.getEpochSecond() / step.toSeconds() == other.getEpochSecond() / step.toSeconds();
    }

    /** Adds the time between two samples. The totals are the consumers' at its end. */
    synchronized void add(Instant start, Instant end, Totals totals, long lag, long lagSeconds) {
        Totals growth = totals.since(lastTotals);
        lastTotals = totals;
        series.forEach(each -> each.add(new Interval(each.step(), start, end, growth, lag, lagSeconds)));
    }

    synchronized List<Interval> intervals() {
        return series.stream().flatMap(each -> each.intervals().stream()).toList();
    }
}
