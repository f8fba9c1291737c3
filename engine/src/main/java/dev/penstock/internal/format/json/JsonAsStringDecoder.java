package dev.penstock.internal.format.json;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import java.util.List;

/** JSONAsString: the text of each object, in the only column. */
public final class JsonAsStringDecoder extends JsonRowsDecoder {
    private final ValueParser parser;

    public JsonAsStringDecoder(List<InputField> fields, Settings settings) {
        super(fields, settings, '{');
        parser = ValueParsers.forInput(fields.get(0).type(), settings);
    }

    @Override
    void readRow() {
        JsonSyntax.readBracketed(input, '{', '}');
        rows.markSet(0);
        input.parseToken(parser, rows.column(0));
        rows.endRow();
    }
}
