package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.sql.plan.ScanCondition.ALWAYS;
import static dev.penstock.internal.sql.plan.ScanCondition.Edge.ANYTHING;
import static dev.penstock.internal.sql.plan.ScanCondition.Edge.END_OF_STRING;
import static dev.penstock.internal.sql.plan.ScanCondition.Edge.END_OF_TOKEN;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.column.WordTokens;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.RowExpression.Element;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.ScanCondition.Contains;
import dev.penstock.internal.sql.plan.ScanCondition.Edge;
import dev.penstock.internal.sql.plan.Term.Constant;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What follows for a string, an array or a map if a function finds a constant in it. */
final class SearchConditions {
    private static final Map<String, BiFunction<RowExpression, Constant, ScanCondition>> BY_FUNCTION = Map.ofEntries(
            Map.entry("like", SearchConditions::like),
            Map.entry("startsWith", (text, prefix) -> contains(text, END_OF_STRING, prefix, ANYTHING)),
            Map.entry("endsWith", (text, suffix) -> contains(text, ANYTHING, suffix, END_OF_STRING)),
            Map.entry("hasToken", (text, token) -> contains(text, END_OF_TOKEN, token, END_OF_TOKEN)),
            Map.entry("hasAnyTokens", (text, tokens) -> ScanCondition.any(tokens(text, tokens))),
            Map.entry("hasAllTokens", (text, tokens) -> ScanCondition.all(tokens(text, tokens))),
            Map.entry(
                    "multiSearchAny",
                    (text, needles) -> ScanCondition.any(
                            elements(needles).stream().map(needle -> contains(text, ANYTHING, needle, ANYTHING)))),
            Map.entry("has", (container, value) -> hasAny(container, List.of(value))),
            Map.entry("hasAny", (array, values) -> overlaps(array, elements(values))),
            Map.entry(
                    "hasAll",
                    (array, values) ->
                            ScanCondition.all(elements(values).stream().map(value -> overlaps(array, List.of(value))))),
            Map.entry("mapContainsKey", (map, key) -> hasAny(map, List.of(key))),
            Map.entry("mapContains", (map, key) -> hasAny(map, List.of(key))),
            Map.entry(
                    "mapContainsValue",
                    (map, value) -> hasAny(Element.ofValues(map).array(), List.of(value))),
            Map.entry("mapContainsKeyLike", (map, pattern) -> like(Element.ofKeys(map), pattern)),
            Map.entry("mapContainsValueLike", (map, pattern) -> like(Element.ofValues(map), pattern)));

    private SearchConditions() {}

    static boolean knows(String function) {
        return BY_FUNCTION.containsKey(function);
    }

    static ScanCondition of(String function, RowExpression haystack, Constant needle) {
        return needle.value() == null
                ? ALWAYS
                : requireNonNull(BY_FUNCTION.get(function)).apply(haystack, needle);
    }

    /** The elements of an array or a tuple. Any other constant is its own only element. */
    static List<Constant> elements(Constant list) {
        Type type = list.type().bare();
        if (!(list.value() instanceof List<?> values) || type instanceof MapType) {
            return List.of(list);
        }
        return IntStream.range(0, values.size())
                .mapToObj(i -> new Constant(
                        type instanceof TupleType tuple ? tuple.elements().get(i) : Types.element(type), values.get(i)))
                .toList();
    }

    /** A map gives a default for a key that it lacks. If that default fails a test of {@code map[key]}, the map has the key. */
    static ScanCondition withMapEntry(ScanCondition.Test test) {
        if (!(test.subject() instanceof RowExpression.Apply lookup
                        && lookup.function().equals("arrayElement")
                        && lookup.arguments().get(0).type() instanceof MapType type
                        && type.value().equals(lookup.type())
                        && lookup.arguments().get(1) instanceof RowExpression.Value key)
                || test.mayPassIn(ValueRange.of(DefaultValues.of(lookup.type())).withNulls(true))) {
            return test;
        }
        RowExpression map = lookup.arguments().get(0);
        return ScanCondition.all(Stream.of(
                test, hasAny(map, List.of(new Constant(key.type(), key.value()))), test.of(Element.ofValues(map))));
    }

    /** A function that compares two arrays takes a NULL element for the default value. */
    private static ScanCondition overlaps(RowExpression array, List<Constant> values) {
        return hasAny(array, values)
                .map(test -> test.mayPassIn(
                                ValueRange.of(DefaultValues.of(test.subject().type())))
                        ? ALWAYS
                        : test);
    }

    /** Unlike IN, these functions find NULL. They may also compare a float or a time after a conversion that loses digits. */
    private static ScanCondition hasAny(RowExpression container, List<Constant> values) {
        if (!container.type().isArrayOrMap()) {
            return ALWAYS;
        }
        Element element = container.type() instanceof MapType ? Element.ofKeys(container) : new Element(container);
        Type type = element.type();
        boolean isExact = values.stream().allMatch(value -> {
            Type source = value.type().bare();
            return value.value() != null
                    && (source.equals(type)
                            || (source.isInteger() && type.isInteger())
                            || (source == SimpleType.STRING && type instanceof FixedStringType));
        });
        return isExact ? new ComparisonConditions(element).in(values, false) : ALWAYS;
    }

    private static Stream<ScanCondition> tokens(RowExpression haystack, Constant needles) {
        RowExpression text = haystack.type() instanceof ArrayType ? new Element(haystack) : haystack;
        return needles.value() instanceof Bytes words
                ? WordTokens.of(words).stream().map(token -> contains(text, END_OF_TOKEN, token, END_OF_TOKEN))
                : elements(needles).stream().map(token -> contains(text, END_OF_TOKEN, token, END_OF_TOKEN));
    }

    /** The text has each run of the pattern's plain characters. */
    private static ScanCondition like(RowExpression text, Constant pattern) {
        if (!(pattern.value() instanceof Bytes given)) {
            return ALWAYS;
        }
        byte[] bytes = given.array();
        List<ScanCondition> runs = new ArrayList<>();
        ByteArrayOutputStream run = new ByteArrayOutputStream();
        Edge before = END_OF_STRING;
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] == '%' || bytes[i] == '_') {
                runs.add(contains(text, before, new Bytes(run.toByteArray()), ANYTHING));
                run.reset();
                before = ANYTHING;
            } else {
                boolean escapes = bytes[i] == '\\' && i + 1 < bytes.length && "%_\\".indexOf(bytes[i + 1]) >= 0;
                run.write(bytes[escapes ? ++i : i]);
            }
        }
        runs.add(contains(text, before, new Bytes(run.toByteArray()), END_OF_STRING));
        return ScanCondition.all(runs.stream());
    }

    private static ScanCondition contains(RowExpression text, Edge before, Constant needle, Edge after) {
        return needle.type().bare() == SimpleType.STRING && needle.value() instanceof Bytes bytes
                ? contains(text, before, bytes, after)
                : ALWAYS;
    }

    private static ScanCondition contains(RowExpression text, Edge before, Bytes needle, Edge after) {
        return text.type().isText() && needle.length() > 0 ? new Contains(text, before, needle, after) : ALWAYS;
    }
}
