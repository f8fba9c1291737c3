package dev.penstock.internal.format.json;

import dev.penstock.internal.format.InputField;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** JSONEachRow and JSONStringsEachRow: an object for each row. */
public final class JsonEachRowDecoder extends JsonRowsDecoder {
    /**
     * The keys of an object. The first ones are fields. The rest lead to inner objects, whose keys continue a column's
     * name after a dot.
     */
    private static final class Shape {
        final JsonKeys keys;
        final int[] fields;
        final List<Shape> inner;

        Shape(JsonKeys keys, int[] fields, List<Shape> inner) {
            this.keys = keys;
            this.fields = fields;
            this.inner = inner;
        }
    }

    private final JsonSyntax syntax;
    private final JsonFields values;
    private final Shape row;

    public JsonEachRowDecoder(List<InputField> fields, Settings settings, boolean strings) {
        super(fields, settings, '{');
        syntax = new JsonSyntax(settings);
        values = new JsonFields(rows, strings, settings, syntax);
        row = shape("", settings.get(FormatSettings.JSON_IMPORT_NESTED));
    }

    private Shape shape(String prefix, boolean nested) {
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
                .distinct()
                .toList();
        return new Shape(
                new JsonKeys(Stream.concat(names.stream(), groups.stream()).toList(), true, syntax),
                fields,
                groups.stream().map(group -> shape(prefix + group + ".", true)).toList());
    }

    @Override
    void readRow() {
        byte[] bytes = input.bytes();
        int end = input.end();
        int at = input.position() + 1;
        JsonKeys.Key previous = row.keys.start();
        // The expected keys with plain values and no spaces need no cursor. The row's keys are numbered as its fields
        // are.
        while (true) {
            JsonKeys.Key key = previous.follower();
            if (!key.isAt(bytes, at, end) || key.index() >= row.fields.length || !rows.claim(key.index())) {
                input.moveTo(at);
                if (previous != row.keys.start() || !input.takeVisible('}')) {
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
        rows.endRow();
    }

    /** Reads an object from one of its keys to its end. */
    private void readMembers(Shape shape, JsonKeys.Key last) {
        JsonKeys.Key previous = last;
        do {
            JsonKeys.Key key = shape.keys.read(input, previous);
            if (key == null) {
                rows.allowUnknown(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
                JsonSyntax.skipValue(input);
            } else {
                readValue(shape, key.index());
                previous = key;
            }
        } while (JsonSyntax.more(input, '}'));
    }

    private void readValue(Shape shape, int key) {
        if (key >= shape.fields.length) {
            Shape inner = shape.inner.get(key - shape.fields.length);
            if (!JsonSyntax.takeNull(input) && JsonSyntax.open(input, '{', '}')) {
                readMembers(inner, inner.keys.start());
            }
        } else if (rows.claim(shape.fields[key])) {
            values.read(input, shape.fields[key]);
        } else if (rows.isRowFull()) {
            // ClickHouse stops looking at keys once every column has its value.
            JsonSyntax.skipValue(input);
        } else {
            throw rows.repeated(shape.fields[key]);
        }
    }
}
