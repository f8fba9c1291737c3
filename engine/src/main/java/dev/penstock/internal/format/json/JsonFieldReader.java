package dev.penstock.internal.format.json;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.input.RowBuffer;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.NameIndex;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import java.util.List;

/** Reads JSON values into the fields of a row. */
final class JsonFieldReader {
    private static final NameIndex NULL_TEXTS = new NameIndex(List.of("ᴺᵁᴸᴸ", "NULL", "\\N"));

    private final RowBuffer rows;
    private final boolean strings;
    private final boolean variableWidth;
    private final JsonSyntax syntax;
    private final JsonValueReader[] readers;
    private final boolean[] emptyAsDefault;
    private final boolean[] emptyAsNull;
    private final List<ValueParser> textParsers;

    /** In the formats named Strings, each value is a string that holds its plain text. */
    JsonFieldReader(RowBuffer rows, boolean strings, Settings settings, JsonSyntax syntax) {
        this.rows = rows;
        this.strings = strings;
        this.syntax = syntax;
        variableWidth = settings.get(FormatSettings.JSON_VARIABLE_COLUMNS);
        List<Type> types = rows.fields().stream().map(InputField::type).toList();
        JsonValueReaders values = new JsonValueReaders(settings, syntax, rows.unknownKeys(), List.of());
        readers = rows.fields().stream()
                .map(field -> values.within(field.name()).present(field.type()))
                .toArray(JsonValueReader[]::new);
        textParsers = strings
                ? types.stream()
                        .map(type -> ValueParsers.forInput(type, settings))
                        .toList()
                : List.of();
        emptyAsDefault = new boolean[types.size()];
        emptyAsNull = new boolean[types.size()];
        for (int field = 0; field < types.size(); field++) {
            emptyAsDefault[field] = values.takesEmptyAsDefault(types.get(field));
            emptyAsNull[field] = JsonValueReaders.takesEmptyAsNull(types.get(field));
        }
    }

    /** Reads the value of a field that is marked as set, if it is plain, as {@link JsonValueReader#readPlain} does. */
    int readPlain(byte[] bytes, int from, int to, int field) {
        try {
            return strings ? JsonValueReader.NOT_PLAIN : readers[field].readPlain(bytes, from, to, rows.column(field));
        } catch (DataException e) {
            throw rows.withColumnName(field, e);
        }
    }

    /** Reads the value of a field that the caller has marked as set. */
    void read(TextCursor input, int field) {
        try {
            if (JsonSyntax.takeNull(input)) {
                rows.addNull(field);
            } else if (emptyAsDefault[field] && JsonValueReaders.takeEmptyString(input)) {
                rows.omit(field);
            } else if (emptyAsNull[field] && JsonValueReaders.takeEmptyString(input)) {
                rows.addNull(field);
            } else if (!strings) {
                readers[field].read(input, rows.column(field));
            } else {
                readText(input, field);
            }
        } catch (DataException e) {
            throw rows.withColumnName(field, e);
        }
    }

    /** Reads a whole row from an array. */
    void readArray(TextCursor input, FieldPositions layout) {
        int[] fields = layout.fields();
        int width = 0;
        for (boolean more = JsonSyntax.open(input, '[', ']'); more; more = JsonSyntax.more(input, ']')) {
            int field = width < fields.length ? fields[width] : NameIndex.ABSENT;
            if (field != NameIndex.ABSENT && rows.markSet(field)) {
                read(input, field);
            } else {
                JsonSyntax.skipValue(input);
            }
            width++;
        }
        if (width != fields.length && !variableWidth) {
            throw new DataException(
                    CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                    "Expected %d values, but found %d. Set %s = 1 to allow that"
                            .formatted(fields.length, width, FormatSettings.JSON_VARIABLE_COLUMNS.name()));
        }
        rows.endRow();
    }

    private void readText(TextCursor input, int field) {
        syntax.readString(input);
        Type type = rows.fields().get(field).type();
        if ((type.isNullable() || !type.bare().isText())
                && NULL_TEXTS.find(input.tokenBytes(), input.tokenFrom(), input.tokenTo()) != NameIndex.ABSENT) {
            rows.addNull(field);
        } else {
            input.parseToken(textParsers.get(field), rows.column(field));
        }
    }
}
