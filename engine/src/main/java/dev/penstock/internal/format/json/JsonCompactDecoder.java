package dev.penstock.internal.format.json;

import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.text.JsonSyntax;
import java.util.ArrayList;
import java.util.List;

/** The JSONCompactEachRow family: an array for each row. */
public final class JsonCompactDecoder extends JsonRowsDecoder {
    private final HeaderRows header;
    private final JsonSyntax syntax;
    private final JsonFieldReader values;
    private final FieldPositions layout;

    private boolean namesDue;
    private boolean typesDue;

    public JsonCompactDecoder(DecoderContext context, HeaderRows header, boolean strings) {
        super(context, '[');
        this.header = header;
        syntax = new JsonSyntax(settings);
        values = new JsonFieldReader(rows, strings, settings, syntax);
        layout = new FieldPositions(rows, settings);
    }

    @Override
    protected void begin() {
        super.begin();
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
            FieldPositions.checkWidth(texts.size() + 1);
            texts.add(syntax.readText(input));
        }
        return texts;
    }
}
