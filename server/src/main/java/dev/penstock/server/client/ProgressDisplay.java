package dev.penstock.server.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Runs statements, and shows on a terminal how far a slow one has come. */
public final class ProgressDisplay {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final double MEBIBYTE = 1 << 20;
    private static final List<String> POWERS = List.of("thousand", "million", "billion", "trillion");

    private final ServerConnection connection;
    private final Optional<PrintStream> screen;
    private final boolean resultsOnScreen;

    /** Without a screen no progress is shown, and the server is not polled for it. */
    public ProgressDisplay(ServerConnection connection, Optional<PrintStream> screen, boolean resultsOnScreen) {
        this.connection = connection;
        this.screen = screen;
        this.resultsOnScreen = resultsOnScreen;
    }

    /** @param sizeBytes of the statement with its rows, or 0 where that is not known */
    void execute(InputStream statement, long sizeBytes, String format, OutputStream results) throws IOException {
        if (screen.isEmpty()) {
            connection.execute(statement, format, results);
            return;
        }
        StatusLine line = new StatusLine(screen.get());
        Thread watcher = new Thread(() -> watch(line, sizeBytes), "progress");
        watcher.setDaemon(true);
        watcher.start();
        try {
            connection.execute(statement, format, resultsOnScreen ? line.above(results) : results);
        } finally {
            line.end();
            watcher.interrupt();
        }
    }

    private void watch(StatusLine line, long sizeBytes) {
        long startNanos = System.nanoTime();
        try {
            while (true) {
                Thread.sleep(INTERVAL.toMillis());
                connection
                        .running()
                        // A person may be typing the rows.
                        .filter(statement -> statement.isSent() || statement.sentBytes() >= HttpTransport.PIECE_BYTES)
                        .ifPresent(statement -> {
                            PendingStatement.Rows rows = statement.rows();
                            double seconds = (System.nanoTime() - startNanos) / 1e9;
                            line.show(decimal(seconds) + " s" + describe(statement.sentBytes(), sizeBytes, rows)
                                    + timeLeft(seconds, rows));
                        });
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Short enough for 80 columns, since a line that wraps cannot be drawn over. */
    static String describe(long sentBytes, long sizeBytes, PendingStatement.Rows rows) {
        String written = rows.written() > 0 ? ", wrote " + count(rows.written()) + " rows" : "";
        if (sentBytes >= HttpTransport.PIECE_BYTES) {
            String total = sizeBytes >= sentBytes ? " of " + decimal(sizeBytes / MEBIBYTE) : "";
            return ", sent " + decimal(sentBytes / MEBIBYTE) + total + " MiB" + share(sentBytes, sizeBytes) + written;
        }
        return (rows.read() > 0 ? ", read " + count(rows.read()) + " rows" + share(rows.read(), rows.toRead()) : "")
                + written;
    }

    /** At the rate so far. */
    static String timeLeft(double seconds, PendingStatement.Rows rows) {
        if (rows.read() == 0 || rows.read() >= rows.toRead()) {
            return "";
        }
        long left = (long) Math.ceil(seconds * (rows.toRead() - rows.read()) / rows.read());
        return ", " + (left < 100 ? left + " s" : Math.round(left / 60.0) + " min") + " left";
    }

    private static String share(long part, long whole) {
        return whole >= part ? " (" + (int) (100.0 * part / whole) + "%)" : "";
    }

    private static String count(long number) {
        int power = Math.min((Long.toString(number).length() - 1) / 3, POWERS.size());
        return power == 0
                ? Long.toString(number)
                : decimal(number / Math.pow(1000, power)) + " " + POWERS.get(power - 1);
    }

    private static String decimal(double value) {
        return String.format(Locale.ROOT, "%.1f", value);
    }
}
