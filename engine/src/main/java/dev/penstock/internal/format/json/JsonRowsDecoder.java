package dev.penstock.internal.format.json;

import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;

/**
 * The base class of JSON decoders that read a sequence of rows. Rows may be back to back or separated by commas, may be
 * wrapped in one array, and may end with a semicolon. In the format JSON, that array may be the {@code data} of a document.
 */
abstract class JsonRowsDecoder extends IncrementalDecoder {
    private final char opening;
    private boolean first;
    private boolean inArray;
    private boolean inDocument;

    /** Each row starts with the opening character. */
    JsonRowsDecoder(DecoderContext context, char opening) {
        super(context);
        this.opening = opening;
    }

    /** Reads the row that starts at the cursor. */
    abstract void readRow();

    /** If a document starts at the cursor, moves to its first row and returns true. */
    boolean enterDocument() {
        return false;
    }

    @Override
    protected void begin() {
        readByteOrderMark();
        first = true;
        inArray = false;
        inDocument = false;
    }

    @Override
    protected final boolean step() {
        int next = input.peekAfterWhitespace();
        if (next == ',' && !first) {
            input.advance();
            next = input.peekAfterWhitespace();
        }
        if (next == opening) {
            if (first && !inArray && enterDocument()) {
                inArray = true;
                inDocument = true;
                return true;
            }
            readRow();
            first = false;
            return input.position() < input.end() || inArray || !input.isComplete();
        }
        return (next != TextCursor.END || inArray) && readPunctuation(next);
    }

    private boolean readPunctuation(int next) {
        if (JsonSyntax.takeComment(input)) {
            return true;
        }
        if (next == '[' && first && !inArray) {
            input.advance();
            inArray = true;
            return true;
        }
        if (inArray ? !input.take(']') : next != ';') {
            throw input.expected(inArray ? "a JSON object or ']'" : "a JSON " + (opening == '{' ? "object" : "array"));
        }
        while (inDocument && JsonSyntax.more(input, '}')) {
            JsonSyntax.skipValue(input);
            input.expect(':');
            JsonSyntax.skipValue(input);
        }
        input.takeAfterWhitespace(';');
        while (input.peekAfterWhitespace() != TextCursor.END) {
            if (!JsonSyntax.takeComment(input)) {
                throw input.expected("the end of the data");
            }
        }
        return false;
    }

    /** Goes on at the line after the one where the row began, if a row starts there, so that a row cut short costs no other. */
    @Override
    protected boolean skipBadRow(int stepFrom) {
        int error = input.position();
        input.moveTo(stepFrom);
        input.takeAfterWhitespace(',');
        if (input.peekAfterWhitespace() == TextCursor.END) {
            return false;
        }
        do {
            input.skipLine();
        } while (input.position() <= error && input.peek() != opening && input.peek() != TextCursor.END);
        first = false;
        return true;
    }
}
