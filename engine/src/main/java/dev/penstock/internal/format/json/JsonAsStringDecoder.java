package dev.penstock.internal.format.json;

import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;

/** JSONAsString and JSONAsObject: each object, as a String or as JSON, in the only column. */
public final class JsonAsStringDecoder extends JsonRowsDecoder {
    private final ValueParser parser;

    public JsonAsStringDecoder(DecoderContext context) {
        super(context, '{');
        parser = ValueParsers.forInput(rows.fields().get(0).type(), settings);
    }

    @Override
    void readRow() {
        JsonSyntax.readBracketed(input, '{', '}');
        rows.markSet(0);
        input.parseToken(parser, rows.column(0));
        rows.endRow();
    }
}
