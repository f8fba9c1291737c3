package dev.penstock.internal.sql.function.string;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.format.text.Ascii;
import java.util.Arrays;
import java.util.List;

/**
 * Takes the text out of one HTML document, as {@code extractTextFromHTML} does. Tags, comments, scripts and styles count
 * as spaces, runs of spaces become one, and CDATA is kept as it is. A parser of HTML would give other results, since this
 * repairs nothing and decodes no entities.
 */
final class HtmlText {
    private static final Bytes COMMENT = Bytes.of("<!--");
    private static final Bytes COMMENT_END = Bytes.of("-->");
    private static final Bytes CDATA = Bytes.of("<![CDATA[");
    private static final Bytes CDATA_END = Bytes.of("]]>");
    private static final Bytes CLOSING_TAG = Bytes.of("</");
    private static final List<Bytes> ELEMENTS_WITHOUT_TEXT = List.of(Bytes.of("script"), Bytes.of("style"));

    private final byte[] html;
    private final int end;
    private final BytesColumn result;

    /** Whether the result has text, and does not end with a space. */
    private boolean needsSpace;

    private HtmlText(byte[] html, int end, BytesColumn result) {
        this.html = html;
        this.end = end;
        this.result = result;
    }

    static void extract(byte[] html, int from, int to, BytesColumn result) {
        HtmlText text = new HtmlText(html, to, result);
        for (int at = text.skipSpaces(from); at < to; at = text.skipSpaces(at)) {
            at = html[at] == '<' ? text.markup(at) : text.word(at);
        }
    }

    /** Like the other methods that read something, it returns the position after it. */
    private int word(int from) {
        int to = from;
        while (to < end && html[to] != '<' && !Ascii.isSpace(html[to])) {
            to++;
        }
        if (needsSpace) {
            result.write((byte) ' ');
        }
        write(from, to);
        return to;
    }

    /** Of a comment or CDATA that is never closed, only the opening is dropped. */
    private int markup(int from) {
        if (has(from, COMMENT)) {
            return afterComment(from + COMMENT.length());
        }
        if (has(from, CDATA)) {
            int content = from + CDATA.length();
            int after = afterCdata(content);
            write(content, after - CDATA_END.length());
            return after;
        }
        int after = Math.min(end, find(from, '>') + 1);
        for (Bytes name : ELEMENTS_WITHOUT_TEXT) {
            int afterName = from + 1 + name.length();
            if (has(from + 1, name) && (html[afterName] == '>' || Ascii.isSpace(html[afterName]))) {
                return afterElement(after, name);
            }
        }
        return after;
    }

    /** A comment needs some text after its last {@code >}. If it has no end, it reaches to the document's last {@code >}. */
    private int afterComment(int from) {
        int after = from;
        for (int close = find(from, '>'); close < end; close = find(after, '>')) {
            boolean ends = close - after >= COMMENT_END.length() && html[close - 1] == '-' && html[close - 2] == '-';
            after = close + 1;
            if (ends) {
                break;
            }
        }
        return after;
    }

    private int afterCdata(int from) {
        int close = Ascii.indexOf(html, from, end, CDATA_END);
        return close < 0 ? from : close + CDATA_END.length();
    }

    private int afterElement(int from, Bytes name) {
        for (int at = find(from, '<'); at < end; at = find(at, '<')) {
            if (has(at, CDATA)) {
                at = afterCdata(at + CDATA.length());
            } else if (has(at, CLOSING_TAG) && has(at + CLOSING_TAG.length(), name)) {
                at = skipSpaces(at + CLOSING_TAG.length() + name.length());
                if (at < end && html[at] == '>') {
                    return at + 1;
                }
            } else {
                at++;
            }
        }
        return end;
    }

    private void write(int from, int to) {
        if (from < to) {
            result.write(html, from, to);
            needsSpace = html[to - 1] != ' ';
        }
    }

    /** Whether the text is at the position, and something follows it. */
    private boolean has(int at, Bytes text) {
        return at + text.length() < end && Arrays.equals(html, at, at + text.length(), text.array(), 0, text.length());
    }

    private int find(int from, char wanted) {
        return Ascii.find(html, from, end, wanted, wanted);
    }

    private int skipSpaces(int from) {
        int at = from;
        while (at < end && Ascii.isSpace(html[at])) {
            at++;
        }
        return at;
    }
}
