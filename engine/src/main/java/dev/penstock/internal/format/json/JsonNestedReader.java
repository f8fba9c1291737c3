package dev.penstock.internal.format.json;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.input.HeaderMatcher;
import dev.penstock.internal.format.input.RowBuffer;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.TextValueReader;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads an array of objects into the columns of a Nested structure. Each object adds one element to each of them. */
final class JsonNestedReader {
    private final RowBuffer rows;
    private final int[] fields;
    private final JsonKeyMatcher keys;
    private final InexactJsonKeys inexact;
    private final List<TextValueReader> elements;
    private final @Nullable Object[] defaults;
    private final BitSet given = new BitSet();

    /** The fields are arrays, and the names are their keys in the objects. */
    JsonNestedReader(
            RowBuffer rows, String structure, int[] fields, List<String> names, Settings settings, JsonSyntax syntax) {
        this.rows = rows;
        this.fields = fields;
        keys = new JsonKeyMatcher(
                names,
                !HeaderMatcher.areExact(settings),
                syntax,
                rows.unknownKeys().scope(List.of(structure), ""));
        inexact = new InexactJsonKeys(keys);
        List<Type> types = Arrays.stream(fields)
                .mapToObj(field -> ((ArrayType) rows.fields().get(field).type()).element())
                .toList();
        elements = IntStream.range(0, fields.length)
                .mapToObj(key -> new JsonValueReaders(
                                settings,
                                syntax,
                                rows.unknownKeys(),
                                List.of(rows.fields().get(fields[key]).name()))
                        .element(types.get(key)))
                .toList();
        defaults = types.stream().map(DefaultValues::of).toArray();
    }

    void read(TextCursor input) {
        for (int field : fields) {
            if (!rows.markSet(field)) {
                throw rows.duplicateFieldError(field);
            }
        }
        for (boolean more = JsonSyntax.open(input, '[', ']'); more; more = JsonSyntax.more(input, ']')) {
            given.clear();
            if (!JsonSyntax.takeNull(input)) {
                readObject(input);
            }
            for (int key = given.nextClearBit(0); key < fields.length; key = given.nextClearBit(key + 1)) {
                array(key).nextElement().append(defaults[key]);
            }
        }
        for (int key = 0; key < fields.length; key++) {
            array(key).endValue();
        }
    }

    private void readObject(TextCursor input) {
        JsonKeyMatcher.Key previous = keys.start();
        inexact.clear();
        for (boolean more = JsonSyntax.open(input, '{', '}'); more; more = JsonSyntax.more(input, '}')) {
            JsonKeyMatcher.Key key = keys.read(input, previous);
            if (key == null) {
                rows.requireUnknownFieldsAllowed(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
                keys.skipUnknown(input);
            } else if (!key.isExact()) {
                inexact.postpone(input, key.index());
                previous = key;
            } else {
                readElement(input, key.index());
                previous = key;
            }
        }
        if (!inexact.isEmpty()) {
            inexact.readEach(input, given::get, key -> readElement(input, key));
        }
    }

    private void readElement(TextCursor input, int key) {
        if (given.get(key)) {
            throw rows.duplicateFieldError(fields[key]);
        }
        given.set(key);
        try {
            elements.get(key).read(input, array(key).nextElement());
        } catch (DataException e) {
            throw rows.withColumnName(fields[key], e);
        }
    }

    private ArrayColumn array(int key) {
        return (ArrayColumn) rows.column(fields[key]);
    }
}
