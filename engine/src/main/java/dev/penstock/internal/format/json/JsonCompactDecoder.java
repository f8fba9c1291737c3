package dev.penstock.internal.format.json;


import dev.penstock.internal.format.Header;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.Layout;
import dev.penstock.internal.setting.Settings;
import java.util.ArrayList;
import java.util.List;

/** The JSONCompactEachRow family: an array for each row. */
public final class JsonCompactDecoder extends JsonRowsDecoder {
    private final Header header;
    private final JsonSyntax syntax;
    private final JsonFields values;
    private final Layout layout;

    private boolean namesDue;
    private boolean typesDue;

    public JsonCompactDecoder(List<InputField> fields, Settings settings, Header header, boolean strings) {
        super(fields, settings, '[');
        this.header = header;
        syntax = new JsonSyntax(settings);
        values = new JsonFields(rows, strings, settings, syntax);
        layout = new Layout(rows, settings);
    }

    @Override
    protected void begin(boolean message) {
        super.begin(message);
        layout.reset();
        namesDue = header != Header.NONE;
        typesDue = header == Header.NAMES_AND_TYPES;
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
            if (texts.size() == Layout.MAXIMUM_WIDTH) {
                throw Layout.tooWide();
            }
            syntax.readString(input);
            texts.add(input.tokenText());
        }
        return texts;
    }
}
