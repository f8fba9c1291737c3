package dev.penstock.internal.format.json;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;
import java.util.ArrayList;
import java.util.List;

/** JSONCompact: one object, whose {@code meta} has the names and types, and whose {@code data} has an array for each row. */
public final class JsonCompactDocumentDecoder extends IncrementalDecoder {
    private enum Stage {
        START,
        FIRST_ROW,
        LATER_ROWS
    }

    private final JsonSyntax syntax;
    private final JsonFieldReader values;
    private final FieldPositions layout;
    private Stage stage = Stage.START;

    public JsonCompactDocumentDecoder(DecoderContext context) {
        super(context);
        syntax = new JsonSyntax(settings);
        values = new JsonFieldReader(rows, false, settings, syntax);
        layout = new FieldPositions(rows, settings);
    }

    @Override
    protected void begin() {
        readByteOrderMark();
        stage = Stage.START;
    }

    @Override
    protected boolean step() {
        if (stage == Stage.START) {
            if (input.peekAfterWhitespace() == TextCursor.END) {
                return false;
            }
            readUpToData();
            stage = Stage.FIRST_ROW;
            return true;
        }
        if (stage == Stage.FIRST_ROW ? !JsonSyntax.open(input, '[', ']') : !JsonSyntax.more(input, ']')) {
            readRest();
            return false;
        }
        values.readArray(input, layout);
        stage = Stage.LATER_ROWS;
        return true;
    }

    private void readUpToData() {
        layout.reset();
        for (boolean more = JsonSyntax.open(input, '{', '}'); more; more = JsonSyntax.more(input, '}')) {
            switch (key()) {
                case "data" -> {
                    return;
                }
                case "meta" -> readMeta();
                default -> JsonSyntax.skipValue(input);
            }
        }
        throw new DataException(INCORRECT_DATA, "A JSONCompact document needs the key 'data', with an array of rows");
    }

    private void readMeta() {
        List<String> names = new ArrayList<>();
        List<String> types = new ArrayList<>();
        for (boolean more = JsonSyntax.open(input, '[', ']'); more; more = JsonSyntax.more(input, ']')) {
            for (boolean keys = JsonSyntax.open(input, '{', '}'); keys; keys = JsonSyntax.more(input, '}')) {
                switch (key()) {
                    case "name" -> names.add(syntax.readText(input));
                    case "type" -> types.add(syntax.readText(input));
                    default -> JsonSyntax.skipValue(input);
                }
                FieldPositions.checkWidth(Math.max(names.size(), types.size()));
            }
        }
        layout.useNames(names);
        layout.checkTypes(types);
    }

    private void readRest() {
        while (JsonSyntax.more(input, '}')) {
            if (key().equals("meta")) {
                throw new DataException(INCORRECT_DATA, "In JSONCompact, 'meta' must come before 'data'");
            }
            JsonSyntax.skipValue(input);
        }
        if (input.peekAfterWhitespace() != TextCursor.END) {
            throw input.expected("the end of the data");
        }
    }

    private String key() {
        String key = syntax.readText(input);
        input.expect(':');
        return key;
    }
}
