package dev.penstock.internal.command.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.penstock.internal.command.system.kafka.IngestHistory.Interval;
import dev.penstock.internal.command.system.kafka.IngestHistory.Totals;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class IngestHistoryTest {
    private final IngestHistory history = new IngestHistory();
    private Instant now = Instant.EPOCH;

    private void sample(long rows, long lag) {
        Instant start = now;
        now = now.plus(IngestHistory.FINEST_STEP);
        history.add(start, now, new Totals(rows, 0, 0), lag, 0);
    }

    private List<Interval> series(long stepSeconds) {
        return history.intervals().stream()
                .filter(interval -> interval.step().toSeconds() == stepSeconds)
                .toList();
    }

    @Test
    void aCoarserStepHasTheMeanRateAndTheHighestLag() {
        LongStream.rangeClosed(1, 7).forEach(i -> sample(i * i * 5, i == 3 ? 90 : 1));

        assertThat(series(5))
                .extracting(each -> each.perSecond(Totals::rows))
                .containsExactly(1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0);
        assertThat(series(30))
                .extracting(each -> each.perSecond(Totals::rows), Interval::lag)
                .containsExactly(tuple(6.0, 90L), tuple(13.0, 1L));
    }

    @Test
    void consumersThatStartAgainCountFromZero() {
        LongStream.of(100, 150, 20).forEach(rows -> sample(rows, 0));

        assertThat(series(5)).extracting(each -> each.totals().rows()).containsExactly(100L, 50L, 20L);
    }

    @Test
    void eachSeriesKeepsOnlyItsSpan() {
        LongStream.range(0, 2 * 86_400 / 5).forEach(i -> sample(i, 0));

        assertThat(LongStream.of(5, 30, 600)
                        .mapToObj(step -> Duration.between(series(step).get(0).start(), now)))
                .containsExactly(Duration.ofMinutes(10), Duration.ofHours(1), Duration.ofDays(1));
    }
}
