package dev.penstock.server.demo;

import java.io.PrintStream;
import java.util.Locale;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;

/** The demo's text: in colour on a terminal, and plain in a pipe. */
final class DemoScreen {
    private static final String INDENT = "    ";
    private static final String CLEAR_LINE = "\r\033[K";
    private static final AttributedStyle ACCENT = AttributedStyle.DEFAULT.foreground(AttributedStyle.CYAN);

    private final PrintStream output;
    private final boolean terminal;
    private boolean liveLineIsOpen;

    DemoScreen(PrintStream output, boolean terminal) {
        this.output = output;
        this.terminal = terminal;
    }

    void heading(String text) {
        if (liveLineIsOpen) {
            output.println();
            liveLineIsOpen = false;
        }
        output.println();
        output.println(styled(text, AttributedStyle.BOLD));
    }

    /** Starts the line of a slow step, which {@link #end} completes. */
    void begin(String step) {
        output.printf("%s%-26s", INDENT, step);
        output.flush();
    }

    void end(String outcome) {
        output.println(styled(outcome, ACCENT));
    }

    void code(String code) {
        code.lines().forEach(line -> output.println(INDENT + styled(line, ACCENT)));
    }

    void text(String text) {
        text.lines().forEach(line -> output.println((INDENT + line).stripTrailing()));
    }

    /** On a terminal this replaces the last live line. Only there is the chart drawn. */
    void live(String figures, String chart) {
        if (terminal) {
            output.print(CLEAR_LINE + INDENT + figures + styled(chart, ACCENT));
            output.flush();
            liveLineIsOpen = true;
        } else {
            text(figures);
        }
    }

    void verdict(boolean good, String text) {
        output.println();
        output.println(
                styled(text, AttributedStyle.BOLD.foreground(good ? AttributedStyle.GREEN : AttributedStyle.RED)));
    }

    static String grouped(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    private String styled(String text, AttributedStyle style) {
        return terminal && System.getenv("NO_COLOR") == null ? new AttributedString(text, style).toAnsi() : text;
    }
}
