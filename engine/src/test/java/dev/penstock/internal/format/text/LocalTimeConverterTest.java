package dev.penstock.internal.format.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalTimeConverterTest {
    /** Among them are zones that skipped midnight, skipped a whole day, and change by half an hour. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "UTC",
                "+05:45",
                "Europe/Berlin",
                "America/Sao_Paulo",
                "Pacific/Apia",
                "Australia/Lord_Howe",
                "Asia/Kolkata",
                "Africa/Casablanca"
            })
    void theTableAgreesWithJavaTime(String name) {
        ZoneId zone = ZoneId.of(name);
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) {
            // From 1843 to 2350, and so beyond both ends of the table.
            long seconds = random.nextLong(-4_000_000_000L, 12_000_000_000L);
            check(zone, seconds);
            ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.ofEpochSecond(seconds));
            if (change != null) {
                check(zone, change.toEpochSecond() + 1800L * random.nextInt(-28, 28) - random.nextInt(2));
            }
        }
    }

    private static void check(ZoneId zone, long seconds) {
        ZoneRules rules = zone.getRules();
        Instant instant = Instant.ofEpochSecond(seconds);
        LocalDateTime shown = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        ZoneOffsetTransition around = rules.getTransition(shown);
        ZoneOffset earlier = around != null && around.isGap() ? around.getOffsetAfter() : rules.getOffset(shown);
        ZoneOffsetTransition last = rules.previousTransition(instant.plusSeconds(1));
        LocalTimeConverter clock = LocalTimeConverter.of(zone);

        assertThat(new long[] {
                    clock.toLocalSeconds(seconds),
                    clock.toEpochSeconds(seconds),
                    clock.startOfDay(shown.toLocalDate().toEpochDay()),
                    clock.lastChange(seconds)
                })
                .as("%s", instant)
                .containsExactly(
                        seconds + rules.getOffset(instant).getTotalSeconds(),
                        shown.toEpochSecond(earlier),
                        shown.toLocalDate().atStartOfDay(zone).toEpochSecond(),
                        last == null ? Long.MIN_VALUE : last.toEpochSecond());
    }
}
