package dev.penstock.server.demo;

import static dev.penstock.server.demo.DemoScreen.grouped;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;

/**
 * Shows the demo's counts and ingest rate. A terminal gets one line with a chart, redrawn in place, and a pipe gets a
 * new line each second.
 */
final class ThroughputMeter {
    private static final String COLUMNS = "%6s %13s %13s %10s %9s  %s";
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final int CHART_WIDTH = 18;

    private final DemoScreen screen;
    private final Deque<Long> rates = new ArrayDeque<>();
    private Duration lastElapsed = Duration.ZERO;
    private long lastRows;

    ThroughputMeter(DemoScreen screen) {
        this.screen = screen;
        screen.text(COLUMNS.formatted("time", "produced", "rows", "rows/s", "lag", ""));
    }

    void show(Duration elapsed, long produced, long rows, long lag) {
        long rate = (rows - lastRows)
                * 1000
                / Math.max(1, elapsed.minus(lastElapsed).toMillis());
        lastElapsed = elapsed;
        lastRows = rows;
        rates.addLast(Math.max(0, rate));
        if (rates.size() > CHART_WIDTH) {
            rates.removeFirst();
        }
        screen.live(
                COLUMNS.formatted(
                        elapsed.toSeconds() + " s", grouped(produced), grouped(rows), grouped(rate), grouped(lag), ""),
                chart());
    }

    private String chart() {
        long highest = Math.max(1, Collections.max(rates));
        return rates.stream()
                .map(rate -> String.valueOf(BARS.charAt((int) (rate * (BARS.length() - 1) / highest))))
                .collect(joining());
    }
}
