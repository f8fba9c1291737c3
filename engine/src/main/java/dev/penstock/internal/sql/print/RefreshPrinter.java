package dev.penstock.internal.sql.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.sql.syntax.Refresh;
import dev.penstock.internal.sql.syntax.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Writes the REFRESH clause of a materialized view. */
final class RefreshPrinter {
    private RefreshPrinter() {}

    static String print(Refresh refresh) {
        List<String> words = new ArrayList<>(List.of("REFRESH"));
        if (refresh.kind() != Refresh.Kind.DEPENDENT) {
            words.add(refresh.kind() + " " + interval(refresh.period()));
        }
        if (!refresh.offset().equals(Refresh.Interval.ZERO)) {
            words.add("OFFSET " + interval(refresh.offset()));
        }
        if (!refresh.spread().equals(Refresh.Interval.ZERO)) {
            words.add("RANDOMIZE FOR " + interval(refresh.spread()));
        }
        if (!refresh.dependencies().isEmpty()) {
            words.add(
                    refresh.dependencies().stream().map(TableName::toString).collect(joining(", ", "DEPENDS ON ", "")));
        }
        if (!refresh.settings().isEmpty()) {
            words.add(QueryPrinter.settings(refresh.settings()));
        }
        if (refresh.appends()) {
            words.add("APPEND");
        }
        return String.join(" ", words);
    }

    private static String interval(Refresh.Interval interval) {
        Duration time = Duration.ofSeconds(interval.seconds());
        String text = Stream.of(
                        interval.months() / 12 + " YEAR",
                        interval.months() % 12 + " MONTH",
                        time.toDays() / 7 + " WEEK",
                        time.toDays() % 7 + " DAY",
                        time.toHoursPart() + " HOUR",
                        time.toMinutesPart() + " MINUTE",
                        time.toSecondsPart() + " SECOND")
                .filter(part -> !part.startsWith("0"))
                .collect(joining(" "));
        return text.isEmpty() ? "0 SECOND" : text;
    }
}
