package dev.penstock.internal.table.collapse;

import static dev.penstock.internal.sql.function.BasicTerms.zip;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.AggregateCall;
import dev.penstock.internal.sql.aggregate.AggregateDefinition;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.table.collapse.FoldingRule.Fold;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A Nested whose name ends in Map, which SummingMergeTree sums by key. Its first column is a key, as are those whose
 * names end in ID, Key or Type. The others are the values.
 */
final class SummedNestedMaps {
    private static final Pattern KEY_NAME = Pattern.compile(".*(ID|Key|Type)");

    private SummedNestedMaps() {}

    static boolean isInMap(String column) {
        return nestedName(column).endsWith("Map");
    }

    /** A fold for each column of each Nested that can be summed. */
    static Map<String, Fold> folds(List<Field> fields) {
        Map<String, Fold> folds = new LinkedHashMap<>();
        fields.stream()
                .filter(field -> isInMap(field.name()) && field.type() instanceof ArrayType)
                .collect(Collectors.groupingBy(field -> nestedName(field.name())))
                .values()
                .forEach(columns -> addFolds(columns, folds));
        return folds;
    }

    private static void addFolds(List<Field> columns, Map<String, Fold> folds) {
        List<Field> keys = columns.stream()
                .filter(field -> field.equals(columns.get(0))
                        || KEY_NAME.matcher(field.name()).matches())
                .toList();
        List<Field> values =
                columns.stream().filter(field -> !keys.contains(field)).toList();
        if (values.isEmpty()
                || values.stream()
                        .anyMatch(field -> !AggregateDefinition.Operand.ADDEND.accepts(
                                element(field).bare()))
                || keys.stream()
                        .anyMatch(field ->
                                element(field).isContainer() || element(field).kind() == TypeKind.FLOAT)) {
            return;
        }
        Fold sums = (rows, terms) -> sums(rows, keys, values, terms);
        for (Field key : keys) {
            folds.put(
                    key.name(),
                    (rows, terms) -> Terms.mapElements(
                            Terms.element(sums.apply(rows, terms), 0),
                            tuple -> Terms.element(tuple, keys.indexOf(key))));
        }
        for (Field value : values) {
            folds.put(value.name(), (rows, terms) -> Terms.element(sums.apply(rows, terms), 1 + values.indexOf(value)));
        }
    }

    /** A tuple of the keys, as an array of tuples, and an array for each column of values. */
    private static Term sums(AggregatedRows rows, List<Field> keys, List<Field> values, Function<String, Term> terms) {
        Term zipped = zip(
                new ArrayType(new TupleType(
                        keys.stream().map(SummedNestedMaps::element).toList())),
                keys.stream().map(Field::name).map(terms).toList());
        List<Term> arrays = Stream.concat(
                        Stream.of(zipped), values.stream().map(Field::name).map(terms))
                .toList();
        return new AggregateCall(
                        "sumMapWithOverflow",
                        List.of(),
                        arrays.stream().map(Term::type).toList())
                .bind()
                .result()
                .apply(rows, arrays);
    }

    private static Type element(Field column) {
        return ((ArrayType) column.type()).element();
    }

    private static String nestedName(String column) {
        return column.substring(0, Math.max(0, column.indexOf('.')));
    }
}
