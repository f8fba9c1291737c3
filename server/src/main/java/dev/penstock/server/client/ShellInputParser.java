package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;

/** Tells the line editor whether Enter runs what has been typed, or starts another line of it. */
final class ShellInputParser implements Parser {
    private static final Pattern EXIT = Pattern.compile("\\s*(exit|quit|\\\\q)\\s*;?\\s*", Pattern.CASE_INSENSITIVE);

    private static final Pattern INLINE_ROWS = Pattern.compile("(?is)INSERT\\s.*\\sFORMAT\\s+\\w+\\s.*\\S");

    static boolean isExit(String entry) {
        return EXIT.matcher(entry).matches();
    }

    static List<ScriptStatement> statements(String entry) {
        // The Enter that has just been pressed counts, since an empty line ends inline data.
        ScriptSplitter splitter = new ScriptSplitter(new ByteArrayInputStream((entry + "\n").getBytes(UTF_8)));
        List<ScriptStatement> statements = new ArrayList<>();
        try {
            for (ScriptStatement next = splitter.next(); next != null; next = splitter.next()) {
                statements.add(next);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return statements;
    }

    /** Whether Tab at the end of this text completes a name. Elsewhere it is a tab, as between the fields of inline rows. */
    static boolean endsInName(String text) {
        if (NameAtCursor.of(text, text.length()).word().isEmpty()) {
            return false;
        }
        List<ScriptStatement> statements = statements(text);
        return !statements.isEmpty()
                && !INLINE_ROWS
                        .matcher(statements.get(statements.size() - 1).bytes())
                        .lookingAt();
    }

    @Override
    public ParsedLine parse(String entry, int cursor, ParseContext context) {
        if (context == ParseContext.ACCEPT_LINE
                && !isExit(entry)
                && !statements(entry).stream().allMatch(ScriptStatement::terminated)) {
            throw new EOFError(-1, -1, "The statement has not ended");
        }
        return NameAtCursor.of(entry, cursor);
    }

    @Override
    public boolean isEscapeChar(char character) {
        return false;
    }
}
