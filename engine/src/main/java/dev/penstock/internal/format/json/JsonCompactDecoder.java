package dev.penstock.internal.format.json;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.FieldPositions;
import java.util.ArrayList;
import java.util.List;

/** The JSONCompactEachRow family: an array for each row. */
public final class JsonCompactDecoder extends JsonRowsDecoder {
    private final HeaderRows header;
    private final JsonSyntax syntax;
    private final JsonFields values;
    private final FieldPositions layout;

    private boolean namesDue;
    private boolean typesDue;

    public JsonCompactDecoder(List<InputField> fields, Settings settings, HeaderRows header, boolean strings) {
        super(fields, settings, '[');
        this.header = header;
        syntax = new JsonSyntax(settings);
        values = new JsonFields(rows, strings, settings, syntax);
        layout = new FieldPositions(rows, settings);
    }

    @Override
    protected void begin(boolean message) {
        super.begin(message);
        layout.reset();
        namesDue = header != HeaderRows.NONE;
        typesDue = header == HeaderRows.NAMES_AND_TYPES;
    }

    @Override
    void readRow() {
        if (namesDue) {
            layout.useNames(readHeader());
            namesDue = false;
        } else if (typesDue) {
            layout.checkTypes(readHeader());
            typesDue = false;
        } else {
            values.readArray(input, layout);
        }
    }

    @Override
    protected boolean skipBadRow(int stepFrom) {
        return !namesDue && !typesDue && super.skipBadRow(stepFrom);
    }

    private List<String> readHeader() {
        List<String> texts = new ArrayList<>();
        for (boolean more = JsonSyntax.open(input, '[', ']'); more; more = JsonSyntax.more(input, ']')) {
            if (texts.size() == FieldPositions.MAXIMUM_WIDTH) {
                throw FieldPositions.tooWide();
            }
            syntax.readString(input);
            texts.add(input.tokenText());
        }
        return texts;
    }
}
