package dev.penstock.internal.format.json;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.TextValueReader;
import dev.penstock.spi.SqlQuoting;
import java.util.List;

/** Reads a named tuple from an object. */
final class JsonTupleReader implements TextValueReader {
    private final TupleType type;
    private final List<TextValueReader> elements;
    private final JsonKeyMatcher keys;
    private final List<?> defaults;
    private final boolean skipsUnknownKeys;
    private final boolean fillsMissingKeys;

    JsonTupleReader(TupleType type, List<TextValueReader> elements, Settings settings, JsonKeyMatcher keys) {
        this.type = type;
        this.elements = elements;
        this.keys = keys;
        defaults = (List<?>) requireNonNull(DefaultValues.of(type));
        skipsUnknownKeys = settings.get(FormatSettings.JSON_IGNORE_UNKNOWN_ELEMENTS);
        fillsMissingKeys = settings.get(FormatSettings.JSON_DEFAULTS_FOR_MISSING_ELEMENTS);
    }

    @Override
    public void read(TextCursor input, Column column) {
        List<Column> columns = ((TupleColumn) column).elements();
        int row = column.size();
        JsonKeyMatcher.Key previous = keys.start();
        for (boolean more = JsonSyntax.open(input, '{', '}'); more; more = JsonSyntax.more(input, '}')) {
            JsonKeyMatcher.Key key = keys.read(input, previous);
            if (key == null) {
                skipUnknown(input);
            } else if (columns.get(key.index()).size() > row) {
                throw error(key.index(), "is given twice");
            } else {
                elements.get(key.index()).read(input, columns.get(key.index()));
                previous = key;
            }
        }
        for (int key = 0; key < columns.size(); key++) {
            if (columns.get(key).size() == row) {
                if (!fillsMissingKeys) {
                    throw error(
                            key,
                            "is missing. Set " + FormatSettings.JSON_DEFAULTS_FOR_MISSING_ELEMENTS.name()
                                    + " = 1 to allow that");
                }
                columns.get(key).append(defaults.get(key));
            }
        }
    }

    private void skipUnknown(TextCursor input) {
        if (!skipsUnknownKeys) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The Tuple has no element %s. Set %s = 1 to skip it"
                            .formatted(input.tokenExcerpt(), FormatSettings.JSON_IGNORE_UNKNOWN_ELEMENTS.name()));
        }
        keys.skipUnknown(input);
    }

    private DataException error(int key, String fault) {
        return new DataException(
                INCORRECT_DATA, "The element " + SqlQuoting.name(type.names().get(key)) + " " + fault);
    }
}
