package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.Widget;
import org.jline.terminal.Terminal;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;
import org.jspecify.annotations.Nullable;

/** Reads statements from a person, and shows their results. An error ends only the entry that it is in. */
public final class Shell {
    private static final String PROMPT = "penstock> ";
    private static final String CONTINUATION = "       -> ";

    private final ServerConnection connection;
    private final String format;
    private final Terminal terminal;
    private final NameCompleter names;
    private final ProgressDisplay progress;
    private final LineReader reader;

    public Shell(ServerConnection connection, String format, Terminal terminal, Path historyFile) {
        this.connection = connection;
        this.format = format;
        this.terminal = terminal;
        this.names = new NameCompleter(connection);
        this.progress =
                new ProgressDisplay(connection, Optional.of(new PrintStream(terminal.output(), false, UTF_8)), true);
        this.reader = LineReaderBuilder.builder()
                .completer(names)
                .terminal(terminal)
                .parser(new ShellInputParser())
                .history(new ShellHistory())
                .variable(LineReader.HISTORY_FILE, historyFile)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, CONTINUATION)
                // JLine would otherwise give ! and \ the meanings that they have in bash.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.HISTORY_REDUCE_BLANKS, false)
                .build();
        requireNonNull(reader.getKeyMaps().get(LineReader.MAIN)).bind((Widget) this::pressTab, "\t");
    }

    public void run() throws IOException {
        connection.query("SELECT 1");
        show(
                "Connected to " + connection.address() + ". End a statement with ; and leave with exit or Ctrl-D.",
                AttributedStyle.DEFAULT);
        terminal.handle(Terminal.Signal.INT, signal -> connection.cancel());
        for (String entry = read(); entry != null && !ShellInputParser.isExit(entry); entry = read()) {
            try {
                runEntry(entry);
            } catch (IOException e) {
                show(String.valueOf(e.getMessage()), AttributedStyle.DEFAULT.foreground(AttributedStyle.RED));
            }
        }
    }

    private boolean pressTab() {
        reader.callWidget(
                ShellInputParser.endsInName(reader.getBuffer().upToCursor())
                        ? LineReader.COMPLETE_WORD
                        : LineReader.SELF_INSERT);
        return true;
    }

    /** Null at Ctrl-D. Ctrl-C drops what has been typed. */
    private @Nullable String read() {
        try {
            return reader.readLine(PROMPT);
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return null;
        }
    }

    private void runEntry(String entry) throws IOException {
        names.clearCache();
        for (ScriptStatement statement : ShellInputParser.statements(entry)) {
            long startNanos = System.nanoTime();
            progress.execute(statement.open(), statement.bytes().length(), format, terminal.output());
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            show(String.format(Locale.ROOT, "Ok, in %.3f s.", seconds), AttributedStyle.DEFAULT.faint());
        }
    }

    private void show(String text, AttributedStyle style) {
        terminal.writer().println(new AttributedString(text, style).toAnsi(terminal));
        terminal.writer().println();
        terminal.flush();
    }
}
