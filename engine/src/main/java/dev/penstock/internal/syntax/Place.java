package dev.penstock.internal.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.PenstockException;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A byte of a statement's text, for errors to point at. */
public record Place(Bytes text, int offset) {
    /** For syntax that the engine builds itself. */
    public static final Place NOWHERE = new Place(Bytes.EMPTY, 0);

    private static final int CONTEXT_CHARACTERS = 60;
    private static final Pattern SECRET =
            Pattern.compile("(?i)((?:password|secret|registry_url)\\w*\\W{0,8}?')([^']*)");

    /** An error that shows the line and the column, with a caret under the text. */
    public PenstockException error(ErrorCode code, String message) {
        return new PenstockException(code, text.length() == 0 ? message : message + excerpt());
    }

    /** Runs a step that knows nothing of the text, and gives its error this place. */
    public <T> T locating(Supplier<T> step) {
        try {
            return step.get();
        } catch (PenstockException e) {
            throw locate(e);
        }
    }

    /** The error with this place, unless it has one already or is about the data rather than the text. */
    public PenstockException locate(PenstockException error) {
        return error instanceof DataException || error.getMessage().endsWith("^")
                ? error
                : error(error.code(), error.getMessage());
    }

    private String excerpt() {
        byte[] bytes = text.array();
        int line = 1;
        int lineStart = 0;
        for (int i = 0; i < offset; i++) {
            if (bytes[i] == '\n') {
                line++;
                lineStart = i + 1;
            }
        }
        int lineEnd = offset;
        while (lineEnd < bytes.length && bytes[lineEnd] != '\n' && bytes[lineEnd] != '\r') {
            lineEnd++;
        }
        int column = new String(bytes, lineStart, offset - lineStart, UTF_8).length();
        String whole = SECRET.matcher(new String(bytes, lineStart, lineEnd - lineStart, UTF_8))
                .replaceAll(secret -> "$1" + "*".repeat(secret.group(2).length()));
        int first = Math.max(0, column - CONTEXT_CHARACTERS);
        String shown = whole.substring(first, Math.min(whole.length(), column + CONTEXT_CHARACTERS));
        return " (line " + line + ", column " + (column + 1) + "):\n" + shown.replace('\t', ' ') + "\n"
                + " ".repeat(column - first) + "^";
    }
}
