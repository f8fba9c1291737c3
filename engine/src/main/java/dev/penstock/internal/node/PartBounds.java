package dev.penstock.internal.node;

import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Aggregate;
import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Relation.PartScan;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures the least and the greatest value that a part has in the columns that its table's keys read. */
public final class PartBounds {
    private static final int MOST_COLUMNS = 8;
    private static final int LONGEST_STRING_BYTES = 64;

    private PartBounds() {}

    /** DuckDB measures them, so that strings are in the order that its queries see. NULL is left out. */
    public static List<Part.Bounds> measure(MergeTree tree, Path file, Executor executor) {
        List<Field> stored = tree.table().storedFields();
        List<Field> fields = columns(tree);
        Map<Integer, Variable> variables = new TreeMap<>();
        List<Assignment> extremes = new ArrayList<>();
        for (Field field : fields) {
            Variable column = Variable.fresh(field.type());
            variables.put(stored.indexOf(field), column);
            Stream.of("min({0})", "max({0})")
                    .forEach(sql -> extremes.add(
                            Assignment.of(Terms.sql(field.type().bare().nullable(), sql, column))));
        }
        if (extremes.isEmpty()) {
            return List.of();
        }
        Relation rows = new Aggregate(new PartScan(List.of(file), stored, variables, null), List.of(), extremes);
        Block values = executor.collect(
                Plan.of(rows, extremes.stream().map(Assignment::variable).toList()));
        List<Part.Bounds> bounds = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            String least = encode(values.column(2 * i).get(0));
            String greatest = encode(values.column(2 * i + 1).get(0));
            if (least != null && greatest != null) {
                bounds.add(new Part.Bounds(
                        fields.get(i).name(), fields.get(i).type().bare().toString(), least, greatest));
            }
        }
        return List.copyOf(bounds);
    }

    /** Those of the partition key come first. */
    static List<Field> columns(MergeTree tree) {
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

    static Stream<String> names(Expression expression) {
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
