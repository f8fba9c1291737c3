package dev.penstock.server.client;

import static dev.penstock.server.client.ScriptCursor.END;

import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a script into statements as it arrives. It knows only enough of SQL to find where one ends, and leaves every
 * judgement to the server: a quote or a comment that never closes goes there as it is.
 */
final class ScriptSplitter {
    private static final String BYTE_ORDER_MARK = new String(new char[] {0xEF, 0xBB, 0xBF});
    private static final Set<String> BEFORE_A_NAME = Set.of("INTO", "TABLE", ".", "=");
    private static final Set<String> SOURCES_OF_ROWS = Set.of("SELECT", "WITH", "VALUES");

    private final ScriptCursor cursor;

    ScriptSplitter(InputStream script) {
        cursor = new ScriptCursor(script);
    }

    /** Null at the end of the script. */
    @Nullable
    ScriptStatement next() throws IOException {
        while (cursor.peek() != END) {
            int line = cursor.line();
            if (cursor.isAt("/*")) {
                if (!takeBlockComment()) {
                    return new ScriptStatement(cursor.takeStatement(), line, false, false);
                }
            } else if (!cursor.skip(BYTE_ORDER_MARK) && !cursor.skip(";") && !takeBlank()) {
                return statement(line);
            }
            cursor.takeStatement();
        }
        return null;
    }

    private ScriptStatement statement(int line) throws IOException {
        String previous = takeToken();
        boolean insert = previous.equals("INSERT");
        boolean inHead = insert;
        boolean afterFormat = false;
        int depth = 0;
        while (cursor.peek() != END && cursor.peek() != ';') {
            if (takeBlank()) {
                continue;
            }
            String token = takeToken();
            if (afterFormat && !token.equals("VALUES")) {
                return new InlineDataScanner(cursor, token).finishStatement(line);
            }
            depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
            boolean keyword = inHead && depth == 0 && !BEFORE_A_NAME.contains(previous);
            afterFormat = keyword && token.equals("FORMAT");
            inHead &= !(keyword && SOURCES_OF_ROWS.contains(token));
            insert &= inHead || (keyword && token.equals("VALUES"));
            previous = token;
        }
        return new ScriptStatement(cursor.takeStatement(), line, cursor.skip(";"), insert && !inHead);
    }

    /** Takes one space or one comment, if that comes next. */
    private boolean takeBlank() throws IOException {
        if (cursor.isAt("/*")) {
            takeBlockComment();
        } else if (cursor.isAt("--") || cursor.isAt("//") || cursor.isAt("# ") || cursor.isAt("#!")) {
            while (cursor.peek() != END && cursor.peek() != '\n') {
                cursor.take();
            }
        } else if (Character.isWhitespace(cursor.peek())) {
            cursor.take();
        } else {
            return false;
        }
        return true;
    }

    /** Comments nest. False if the script ends inside this one. */
    private boolean takeBlockComment() throws IOException {
        int depth = 0;
        do {
            if (cursor.take("/*")) {
                depth++;
            } else if (cursor.take("*/")) {
                depth--;
            } else if (cursor.take() == END) {
                return false;
            }
        } while (depth > 0);
        return true;
    }

    /** Returns a word in capitals, a sign as it is, and nothing for a quoted text. */
    private String takeToken() throws IOException {
        int first = cursor.peek();
        if (first == '\'' || first == '"' || first == '`') {
            cursor.takeQuoted(true);
            return "";
        }
        if (first == '$' && takeHeredoc()) {
            return "";
        }
        StringBuilder token = new StringBuilder().append((char) cursor.take());
        while (isInWord(first) && (isInWord(cursor.peek()) || cursor.peek() == '$')) {
            token.append((char) cursor.take());
        }
        return token.toString().toUpperCase(Locale.ROOT);
    }

    /** Takes {@code $tag$text$tag$}, if that comes next. */
    private boolean takeHeredoc() throws IOException {
        StringBuilder tag = new StringBuilder("$");
        while (tag.length() < ScriptCursor.LONGEST_LOOKAHEAD && isInWord(cursor.peek(tag.length()))) {
            tag.append((char) cursor.peek(tag.length()));
        }
        String fence = tag.append('$').toString();
        if (!cursor.take(fence)) {
            return false;
        }
        while (cursor.peek() != END && !cursor.take(fence)) {
            cursor.take();
        }
        return true;
    }

    private static boolean isInWord(int character) {
        return character == '_' || (character < 0x80 && Character.isLetterOrDigit(character));
    }
}
