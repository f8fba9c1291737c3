package dev.penstock.internal.command.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.spi.RowsAndBytes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefreshScheduleTest {
    @ParameterizedTest
    @CsvSource({
        "EVERY 1 HOUR, 2026-03-04T05:06:07Z, 2026-03-04T06:00:00Z",
        "EVERY 1 HOUR, 2026-03-04T06:00:00Z, 2026-03-04T07:00:00Z",
        "EVERY 1 DAY OFFSET 2 HOUR, 2026-03-04T01:00:00Z, 2026-03-04T02:00:00Z",
        "EVERY 1 WEEK, 2026-03-04T01:00:00Z, 2026-03-09T00:00:00Z",
        "EVERY 1 MONTH OFFSET 5 DAY 2 HOUR, 2026-03-06T02:00:01Z, 2026-04-06T02:00:00Z",
        "EVERY 1 YEAR 2 MONTH, 2026-12-31T05:31:19Z, 2027-03-01T00:00:00Z",
        "AFTER 90 MINUTE, 2026-03-04T05:06:07Z, 2026-03-04T06:36:07Z"
    })
    void theNextRefreshFollowsTheCalendar(String clause, Instant last, Instant next) {
        assertThat(schedule(clause, RefreshState.idleFrom(last)).due(UUID.randomUUID()))
                .isEqualTo(next);
    }

    @Test
    void aRefreshThatStartedEarlyIsNotRepeated() {
        String clause = "EVERY 1 HOUR RANDOMIZE FOR 20 MINUTE";
        RefreshState state =
                schedule(clause, RefreshState.idleFrom(at("05:30"))).after(attempt("05:55", ""), true, true);

        assertThat(schedule(clause, state).due(new UUID(1, 2))).isBetween(at("06:50"), at("07:10"));
    }

    @Test
    void aFailingRefreshIsRetriedAndThenSkipped() {
        RefreshState state = RefreshState.idleFrom(at("05:30"));
        List<Instant> times = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            state = schedule("EVERY 1 HOUR", state).after(attempt("06:00", "broken"), true, true);
            times.add(schedule("EVERY 1 HOUR", state).due(new UUID(1, 2)));
        }

        assertThat(times)
                .containsExactly(at("06:00").plusMillis(100), at("06:00").plusMillis(200), at("07:00"));
    }

    @Test
    void aDependentViewWaitsForTheSamePeriodWhateverTheOffsets() {
        RefreshSchedule own = schedule("EVERY 1 HOUR", RefreshState.idleFrom(at("05:00")));
        String theirs = "EVERY 1 HOUR OFFSET 10 MINUTE";

        assertThat(own.awaits(schedule(theirs, RefreshState.idleFrom(at("05:10"))), at("06:05")))
                .isTrue();
        assertThat(own.awaits(schedule(theirs, RefreshState.idleFrom(at("06:10"))), at("06:11")))
                .isFalse();
    }

    private static RefreshSchedule schedule(String clause, RefreshState state) {
        Statement.Alter alter = (Statement.Alter)
                Parser.statement("ALTER TABLE v MODIFY REFRESH " + clause).statement();
        return new RefreshSchedule(((Alteration.ModifyRefresh) alter.commands().get(0)).refresh(), state);
    }

    private static RefreshState.Attempt attempt(String time, String error) {
        long millis = at(time).toEpochMilli();
        return new RefreshState.Attempt(millis, millis, 0, 0, "", error, RowsAndBytes.NONE, RowsAndBytes.NONE);
    }

    private static Instant at(String time) {
        return Instant.parse("2026-03-04T" + time + ":00Z");
    }
}
