package dev.penstock.internal.format.json;

import dev.penstock.internal.format.InputField;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.NameIndex;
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
        readObject(row);
        rows.endRow();
    }

    private void readObject(Shape shape) {
        int previous = JsonKeys.START;
        for (boolean more = JsonSyntax.open(input, '{', '}'); more; more = JsonSyntax.more(input, '}')) {
            int key = shape.keys.read(input, previous);
            if (key >= 0 && key < shape.fields.length && rows.claim(shape.fields[key])) {
                values.read(input, shape.fields[key]);
                previous = key;
            } else {
                readOther(shape, key);
            }
        }
    }

    private void readOther(Shape shape, int key) {
        if (key == NameIndex.ABSENT) {
            rows.allowUnknown(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        } else if (key < shape.fields.length) {
            // ClickHouse stops looking at keys once every column has its value.
            if (!rows.isRowFull()) {
                throw rows.repeated(shape.fields[key]);
            }
        } else if (input.peekVisible() != 'n') {
            readObject(shape.inner.get(key - shape.fields.length));
            return;
        }
        JsonSyntax.skipValue(input);
    }
}
