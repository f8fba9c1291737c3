package dev.penstock.internal.format.json;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.HeaderMatcher;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** JSONEachRow and JSONStringsEachRow: an object for each row. */
public class JsonEachRowDecoder extends JsonRowsDecoder {
    /**
     * The keys of an object. The first ones are fields. The rest lead to inner objects, whose keys continue a column's
     * name after a dot.
     */
    private static final class ObjectKeys {
        final JsonKeyMatcher keys;
        final InexactJsonKeys inexact;
        final int[] fields;
        final List<ObjectKeys> inner;

        /** Reads an array of such objects. Null unless all the fields are arrays. */
        final @Nullable JsonNestedReader nested;

        ObjectKeys(JsonKeyMatcher keys, int[] fields, List<ObjectKeys> inner, @Nullable JsonNestedReader nested) {
            this.keys = keys;
            this.fields = fields;
            this.inner = inner;
            this.nested = nested;
            inexact = new InexactJsonKeys(keys);
        }
    }

    private final JsonSyntax syntax;
    private final JsonFieldReader values;
    private final ObjectKeys row;
    private final boolean requiresInnerObjects;
    private boolean firstRowOfStream;

    public JsonEachRowDecoder(DecoderContext context, boolean strings) {
        super(context, '{');
        syntax = new JsonSyntax(settings);
        values = new JsonFieldReader(rows, strings, settings, syntax);
        requiresInnerObjects = settings.isGiven(FormatSettings.JSON_IMPORT_NESTED);
        row = shape("");
    }

    private ObjectKeys shape(String prefix) {
        boolean nested = settings.get(FormatSettings.JSON_IMPORT_NESTED);
        List<InputField> all = rows.fields();
        int[] fields = IntStream.range(0, all.size())
                .filter(field -> all.get(field).name().startsWith(prefix))
                .toArray();
        List<String> names = Arrays.stream(fields)
                .mapToObj(field -> all.get(field).name().substring(prefix.length()))
                .toList();
        List<String> groups = names.stream()
                .filter(name -> nested && name.contains("."))
                .map(name -> name.substring(0, name.indexOf('.')))
                .filter(group -> !names.contains(group))
                .distinct()
                .toList();
        boolean arrays = !prefix.isEmpty()
                && Arrays.stream(fields).allMatch(field -> all.get(field).type() instanceof ArrayType);
        return new ObjectKeys(
                new JsonKeyMatcher(
                        Stream.concat(names.stream(), groups.stream()).toList(),
                        !HeaderMatcher.areExact(settings),
                        syntax,
                        rows.unknownKeys().scope(List.of(), prefix)),
                fields,
                groups.stream().map(group -> shape(prefix + group + ".")).toList(),
                arrays
                        ? new JsonNestedReader(
                                rows, prefix.substring(0, prefix.length() - 1), fields, names, settings, syntax)
                        : null);
    }

    @Override
    protected void begin() {
        super.begin();
        firstRowOfStream = !message;
    }

    @Override
    void readRow() {
        byte[] bytes = input.bytes();
        int end = input.end();
        int from = input.position();
        int at = from + 1;
        JsonKeyMatcher.Key previous = row.keys.start();
        // The expected keys with plain values and no spaces need no cursor. The row's keys are numbered as its fields
        // are.
        while (true) {
            JsonKeyMatcher.Key key = previous.follower();
            if (!key.isAt(bytes, at, end)
                    || !key.isExact()
                    || key.index() >= row.fields.length
                    || !rows.markSet(key.index())) {
                input.moveTo(at);
                if (previous != row.keys.start() || !input.takeAfterWhitespace('}')) {
                    readMembers(row, previous);
                }
                break;
            }
            previous = key;
            int valueEnd = values.readPlain(bytes, at + key.length(), end, key.index());
            if (valueEnd != JsonValueReader.NOT_PLAIN && bytes[valueEnd] == ',') {
                at = valueEnd + 1;
                continue;
            }
            if (valueEnd == JsonValueReader.NOT_PLAIN) {
                input.moveTo(at + key.length());
                values.read(input, key.index());
            } else {
                input.moveTo(valueEnd);
            }
            if (!JsonSyntax.more(input, '}')) {
                break;
            }
            at = input.position();
        }
        if (firstRowOfStream) {
            if (rows.isRowEmpty() && input.peekAfterWhitespace() == TextCursor.END) {
                refuseWrappedRows(from);
            }
            firstRowOfStream = false;
        }
        rows.endRow();
    }

    /** A document such as <code>{"data": [...]}</code> would otherwise be stored as one row of defaults. */
    private void refuseWrappedRows(int from) {
        input.moveTo(from);
        for (boolean more = JsonSyntax.open(input, '{', '}'); more; more = JsonSyntax.more(input, '}')) {
            syntax.readString(input);
            String key = input.tokenExcerpt();
            input.expect(':');
            int value = input.position();
            if (input.takeAfterWhitespace('[') && input.peekAfterWhitespace() == '{' && namesAColumn()) {
                input.moveTo(input.end());
                throw new DataException(
                        INCORRECT_DATA,
                        "The only object has no key that names a column, but the objects under its key %s do. Send that array alone, or read the document as JSONAsString"
                                .formatted(key));
            }
            input.moveTo(value);
            JsonSyntax.passValue(input);
        }
    }

    private boolean namesAColumn() {
        for (boolean more = JsonSyntax.open(input, '{', '}'); more; more = JsonSyntax.more(input, '}')) {
            if (row.keys.read(input, row.keys.start()) != null) {
                return true;
            }
            JsonSyntax.passValue(input);
        }
        return false;
    }

    /** Reads an object from one of its keys to its end. */
    private void readMembers(ObjectKeys shape, JsonKeyMatcher.Key last) {
        JsonKeyMatcher.Key previous = last;
        shape.inexact.clear();
        do {
            JsonKeyMatcher.Key key = shape.keys.read(input, previous);
            if (key == null) {
                rows.requireUnknownFieldsAllowed(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
                shape.keys.skipUnknown(input);
            } else if (!key.isExact()) {
                shape.inexact.postpone(input, key.index());
                previous = key;
            } else {
                readValue(shape, key.index());
                previous = key;
            }
        } while (JsonSyntax.more(input, '}'));
        if (!shape.inexact.isEmpty()) {
            shape.inexact.readEach(input, key -> isGiven(shape, key), key -> readValue(shape, key));
        }
    }

    private boolean isGiven(ObjectKeys shape, int key) {
        return key < shape.fields.length
                ? rows.isSet(shape.fields[key])
                : Arrays.stream(shape.inner.get(key - shape.fields.length).fields)
                        .anyMatch(rows::isSet);
    }

    private void readValue(ObjectKeys shape, int key) {
        if (key >= shape.fields.length) {
            readInner(shape.inner.get(key - shape.fields.length));
        } else if (rows.markSet(shape.fields[key])) {
            values.read(input, shape.fields[key]);
        } else if (rows.isRowFull()) {
            // ClickHouse stops looking at keys once every column has its value.
            JsonSyntax.skipValue(input);
        } else {
            throw rows.duplicateFieldError(shape.fields[key]);
        }
    }

    private void readInner(ObjectKeys inner) {
        int next = input.peekAfterWhitespace();
        if (next == '[' && inner.nested != null && !rows.isRowFull()) {
            inner.nested.read(input);
        } else if (rows.isRowFull() || (next != '{' && !requiresInnerObjects)) {
            JsonSyntax.skipValue(input);
        } else if (!JsonSyntax.takeNull(input) && JsonSyntax.open(input, '{', '}')) {
            readMembers(inner, inner.keys.start());
        }
    }
}
