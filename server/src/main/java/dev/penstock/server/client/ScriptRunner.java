package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;

/** Runs a script's statements in turn, and stops at the first that fails. */
public final class ScriptRunner {
    private final ProgressDisplay progress;
    private final String format;
    private final OutputStream results;

    public ScriptRunner(ProgressDisplay progress, String format, OutputStream results) {
        this.progress = progress;
        this.format = format;
        this.results = results;
    }

    /**
     * Runs the script.
     *
     * @param rows streamed as the data of an INSERT that has none of its own
     * @param rowBytes their size, or 0 where that is not known
     */
    public void run(InputStream script, InputStream rows, long rowBytes) throws IOException {
        ScriptSplitter splitter = new ScriptSplitter(script);
        for (ScriptStatement statement = splitter.next(); statement != null; statement = splitter.next()) {
            try {
                if (statement.awaitsData()) {
                    insert(statement, rows, rowBytes);
                } else {
                    progress.execute(statement.open(), statement.bytes().length(), format, results);
                }
            } catch (StatementFailedException e) {
                throw statement.line() == 1 ? e : e.atLine(statement.line());
            }
        }
    }

    private void insert(ScriptStatement statement, InputStream rows, long rowBytes) throws IOException {
        byte[] head = (statement.bytes().stripTrailing() + "\n").getBytes(ISO_8859_1);
        progress.execute(
                new SequenceInputStream(new ByteArrayInputStream(head), rows), head.length + rowBytes, format, results);
    }
}
