package dev.penstock.internal.sql.syntax;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import java.util.function.Supplier;

/** A position in a statement's text, for error messages to point at. */
public record SourcePosition(Bytes text, int offset) {
    /** For syntax that the engine builds itself. */
    public static final SourcePosition NOWHERE = new SourcePosition(Bytes.EMPTY, 0);

    private static final int CONTEXT_CHARACTERS = 60;

    /** An error that shows the line and the column, with a caret under the text. */
    public PenstockException error(ErrorCode code, String message) {
        return new PenstockException(code, text.length() == 0 ? message : message + excerpt());
    }

    /** Runs the step, and adds this position to an error that it throws. */
    public <T> T locating(Supplier<T> step) {
        try {
            return step.get();
        } catch (PenstockException e) {
            throw locate(e);
        }
    }

    /** Adds this position to the error, unless the error has one already, is caused by data, or only calls for another try. */
    public PenstockException locate(PenstockException error) {
        return error instanceof DataException
                        || error.kind() == FailureKind.TRANSIENT
                        || error.getMessage().endsWith("^")
                ? error
                : new PenstockException(
                        error.kind(),
                        error.errorCode(),
                        error(error.errorCode(), error.getMessage()).getMessage(),
                        null);
    }

    private String excerpt() {
        String written = new String(text.array(), ISO_8859_1);
        long line =
                1 + written.chars().limit(offset).filter(each -> each == '\n').count();
        int column = 1 + lineBefore(written, offset).length();
        RedactedText shown = RedactedText.of(written, offset);
        String before = lineBefore(shown.text(), shown.offset());
        String after = decoded(
                shown.text().substring(shown.offset()).lines().findFirst().orElse(""));
        String left = before.substring(Math.max(0, before.length() - CONTEXT_CHARACTERS));
        String right = after.substring(0, Math.min(after.length(), CONTEXT_CHARACTERS));
        return " (line " + line + ", column " + column + "):\n" + (left + right).replace('\t', ' ') + "\n"
                + " ".repeat(left.length()) + "^";
    }

    private static String lineBefore(String bytes, int end) {
        return decoded(bytes.substring(bytes.lastIndexOf('\n', end - 1) + 1, end));
    }

    private static String decoded(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    /** Without the text, which may hold a secret. */
    @Override
    public String toString() {
        return "byte " + offset;
    }
}
