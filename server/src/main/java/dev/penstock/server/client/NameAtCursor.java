package dev.penstock.server.client;

import java.util.List;
import org.jline.reader.CompletingParsedLine;

/**
 * The shell's input as JLine's completion needs it. The only word is the name that ends at the cursor, which may be
 * empty.
 */
record NameAtCursor(String line, int cursor, String word) implements CompletingParsedLine {
    static NameAtCursor of(String line, int cursor) {
        int start = cursor;
        while (start > 0 && (Character.isLetterOrDigit(line.charAt(start - 1)) || line.charAt(start - 1) == '_')) {
            start--;
        }
        return new NameAtCursor(line, cursor, line.substring(start, cursor));
    }

    @Override
    public int wordCursor() {
        return word.length();
    }

    @Override
    public int wordIndex() {
        return 0;
    }

    @Override
    public List<String> words() {
        return List.of(word);
    }

    @Override
    public CharSequence escape(CharSequence candidate, boolean complete) {
        return candidate;
    }

    @Override
    public int rawWordCursor() {
        return word.length();
    }

    @Override
    public int rawWordLength() {
        return word.length();
    }
}
