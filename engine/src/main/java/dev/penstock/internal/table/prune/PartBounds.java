package dev.penstock.internal.table.prune;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.parquet.ParquetWriter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.table.definition.MergeTree;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The least and the greatest value that a part has in the columns that its table's keys read. */
public final class PartBounds {
    private static final int MOST_COLUMNS = 8;
    private static final int LONGEST_STRING_BYTES = 64;

    private PartBounds() {}

    /** Strings are in the order that queries see. */
    public static List<Part.Bounds> of(MergeTree tree, ParquetWriter file) {
        List<Part.Bounds> bounds = new ArrayList<>();
        for (Field field : columns(tree)) {
            file.minMax(tree.table().storedFields().indexOf(field)).ifPresent(both -> {
                String least = encode(both.get(0));
                String greatest = encode(both.get(1));
                if (least != null && greatest != null) {
                    bounds.add(new Part.Bounds(field.name(), field.type().bare().toString(), least, greatest));
                }
            });
        }
        return List.copyOf(bounds);
    }

    /** Those of the partition key come first. */
    private static List<Field> columns(MergeTree tree) {
        List<Field> stored = tree.table().storedFields();
        return Stream.concat(tree.clause().partitionKey().stream(), tree.clause().sortingKey().stream())
                .flatMap(PartBounds::names)
                .distinct()
                .flatMap(name -> stored.stream()
                        .filter(field -> field.name().equals(name)
                                && isMeasured(field.type().bare())))
                .limit(MOST_COLUMNS)
                .toList();
    }

    private static Stream<String> names(Expression expression) {
        return expression instanceof Identifier name
                ? Stream.of(name.dotted())
                : expression.children().stream().flatMap(PartBounds::names);
    }

    private static boolean isMeasured(Type type) {
        return type.isInteger() || type.isDate() || type.isDateTime() || type == SimpleType.STRING;
    }

    private static @Nullable String encode(@Nullable Object value) {
        if (value instanceof Bytes bytes) {
            return bytes.length() > LONGEST_STRING_BYTES ? null : HexFormat.of().formatHex(bytes.array());
        }
        return value == null ? null : value.toString();
    }

    static Object decode(Type type, String text) {
        return type.bare() == SimpleType.STRING ? new Bytes(HexFormat.of().parseHex(text)) : Long.valueOf(text);
    }
}
