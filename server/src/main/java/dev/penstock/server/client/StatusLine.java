package dev.penstock.server.client;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/** The progress line at the bottom of a terminal. It is redrawn in place, and erased at the end. */
public final class StatusLine {
    private final PrintStream screen;
    private int width;
    private boolean midRow;
    private boolean ended;

    public StatusLine(PrintStream screen) {
        this.screen = screen;
    }

    public synchronized void show(String text) {
        if (!ended && !midRow) {
            screen.print("\r" + text + " ".repeat(Math.max(0, width - text.length())));
            screen.flush();
            width = Math.max(width, text.length());
        }
    }

    public synchronized void end() {
        clear();
        ended = true;
    }

    /** Wraps an output that shares the terminal, so that the progress line is erased before results are written. */
    public OutputStream above(OutputStream results) {
        return new FilterOutputStream(results) {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (length > 0) {
                    pass(results, bytes, offset, length);
                }
            }
        };
    }

    private synchronized void pass(OutputStream results, byte[] bytes, int offset, int length) throws IOException {
        clear();
        results.write(bytes, offset, length);
        results.flush();
        midRow = bytes[offset + length - 1] != '\n';
    }

    private void clear() {
        if (width > 0) {
            screen.print("\r" + " ".repeat(width) + "\r");
            screen.flush();
            width = 0;
        }
    }
}
