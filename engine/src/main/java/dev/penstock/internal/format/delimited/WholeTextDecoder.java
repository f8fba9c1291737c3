package dev.penstock.internal.format.delimited;

import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;

/** LineAsString and RawBLOB: each line, or the whole input, is the value of the only column. */
public final class WholeTextDecoder extends IncrementalDecoder {
    private final ValueParser parser;
    private final boolean byLine;

    public WholeTextDecoder(DecoderContext context, boolean byLine) {
        super(context);
        this.byLine = byLine;
        parser = ValueParsers.forInput(rows.fields().get(0).type(), settings);
    }

    @Override
    protected void begin() {
        // Every byte is data here, a byte order mark too.
    }

    @Override
    protected boolean step() {
        if (input.peek() == TextCursor.END) {
            return false;
        }
        int from = input.position();
        input.moveTo(byLine ? Ascii.find(input.bytes(), from, input.end(), '\n', '\n') : input.end());
        input.setToken(from, input.position());
        input.take('\n');
        rows.markSet(0);
        input.parseToken(parser, rows.column(0));
        rows.endRow();
        return true;
    }
}
