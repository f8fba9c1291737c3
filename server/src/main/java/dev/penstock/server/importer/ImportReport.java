package dev.penstock.server.importer;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.io.PrintStream;
import org.jspecify.annotations.Nullable;

/** What the import tells its user, a line at a time. */
final class ImportReport {
    private final PrintStream output;
    private int problemCount;

    ImportReport(PrintStream output) {
        this.output = output;
    }

    void say(String text) {
        output.println(text);
    }

    /** Something that the import does not bring over as it is. */
    void differs(Object subject, String text) {
        say("differs  " + subject + ": " + text);
    }

    /** Something that keeps the import from being complete. */
    void refused(Object subject, @Nullable String cause) {
        problemCount++;
        say("refused  " + subject + ": " + cause);
    }

    void requireNoProblems(String consequence) {
        if (problemCount > 0) {
            throw new PenstockException(ErrorCode.ABORTED, "Refusals: %d. %s".formatted(problemCount, consequence));
        }
    }
}
