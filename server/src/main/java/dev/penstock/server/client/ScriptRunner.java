package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;

/** Runs a script's statements in turn, and stops at the first that fails. */
public final class ScriptRunner {
    private final ServerConnection connection;
    private final String format;
    private final OutputStream results;

    public ScriptRunner(ServerConnection connection, String format, OutputStream results) {
        this.connection = connection;
        this.format = format;
        this.results = results;
    }

    /**
     * Runs the script.
     *
     * @param rows streamed as the data of an INSERT that has none of its own
     */
    public void run(InputStream script, InputStream rows) throws IOException {
        ScriptSplitter splitter = new ScriptSplitter(script);
        for (ScriptStatement statement = splitter.next(); statement != null; statement = splitter.next()) {
            try {
                connection.execute(
                        statement.awaitsData() ? withRows(statement, rows) : statement.open(), format, results);
            } catch (StatementFailedException e) {
                throw statement.line() == 1 ? e : e.atLine(statement.line());
            }
        }
    }

    private static InputStream withRows(ScriptStatement statement, InputStream rows) {
        byte[] head = (statement.bytes().stripTrailing() + "\n").getBytes(ISO_8859_1);
        return new SequenceInputStream(new ByteArrayInputStream(head), rows);
    }
}
