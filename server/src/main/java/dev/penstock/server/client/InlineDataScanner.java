package dev.penstock.server.client;

import static dev.penstock.server.client.ScriptCursor.END;

import java.io.IOException;

/**
 * Finds the end of the rows that follow {@code INSERT ... FORMAT name} in a script. They end at an empty line, or at a
 * line that holds only a semicolon. Any other semicolon is data, except that one between JSON values ends the rows too.
 */
final class InlineDataScanner {
    private final ScriptCursor cursor;
    private final boolean json;
    private final boolean csv;
    private int depth;
    private boolean atFieldStart = true;
    private boolean hasRows;

    /** The cursor stands just after the format's name, which is given in capitals. */
    InlineDataScanner(ScriptCursor cursor, String format) {
        this.cursor = cursor;
        this.json = format.contains("JSON");
        this.csv = format.startsWith("CSV");
    }

    ScriptStatement finishStatement(int line) throws IOException {
        while (cursor.peek() == ' ' || cursor.peek() == '\t') {
            cursor.take();
        }
        boolean terminated = cursor.skip(";");
        while (!terminated && cursor.peek() != END) {
            terminated = step();
        }
        return new ScriptStatement(cursor.takeStatement(), line, terminated, !hasRows);
    }

    /** Takes the next piece of the data, and tells whether the data has ended. */
    private boolean step() throws IOException {
        if (cursor.isAt("\r\n")) {
            cursor.skip("\r");
        }
        int next = cursor.peek();
        if (next == '\n') {
            cursor.take();
            atFieldStart = true;
            return depth <= 0 && (cursor.skip("\n") || cursor.skip("\r\n") || skipLoneSemicolon());
        }
        if (json && cursor.skip(";")) {
            return true;
        }
        if (next == '"' && (json || (csv && atFieldStart))) {
            cursor.takeQuoted(json);
        } else {
            cursor.take();
            atFieldStart = next == ',' || (atFieldStart && next == ' ');
            depth += !json ? 0 : next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
        }
        hasRows = true;
        return false;
    }

    private boolean skipLoneSemicolon() throws IOException {
        return cursor.peek() == ';'
                && (cursor.peek(1) == END || cursor.peek(1) == '\n' || cursor.peek(1) == '\r')
                && cursor.skip(";");
    }
}
