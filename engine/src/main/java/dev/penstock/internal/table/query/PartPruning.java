package dev.penstock.internal.table.query;

import static dev.penstock.internal.sql.function.BasicTerms.any;
import static dev.penstock.internal.sql.function.BasicTerms.isNotTrue;
import static dev.penstock.internal.sql.function.BasicTerms.not;
import static dev.penstock.internal.sql.syntax.Operator.NOT_EQUALS;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.analyze.PlanInput;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.ScalarCalls;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.plan.ColumnPredicate;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.table.definition.MergeTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the parts whose bounds allow a row that meets some restrictions. Unless a value is plainly one of the key's type, the
 * bounds are compared by the functions that the query itself calls, so that both agree on conversions and on order.
 */
record PartPruning(MergeTree tree, QueryContext context) {
    private static final int LONGEST_LIST = 100;

    /** The measured columns, and the expressions of the partition key that read just one of them. */
    List<Expression> keys() {
        List<String> measured =
                PartBounds.columns(tree).stream().map(Field::name).toList();
        return Stream.concat(
                        measured.stream().map(name -> new Identifier(List.of(name), SourcePosition.NOWHERE)),
                        tree.clause().partitionKey().stream()
                                .filter(key -> PartBounds.names(key).distinct().count() == 1
                                        && PartBounds.names(key).allMatch(measured::contains)))
                .toList();
    }

    List<Part> kept(List<Part> parts, List<ColumnPredicate> restrictions) {
        List<Part> kept = parts;
        for (Field column : PartBounds.columns(tree)) {
            List<ColumnPredicate> own = restrictions.stream()
                    .filter(each -> PartBounds.names(each.key()).anyMatch(column.name()::equals))
                    .toList();
            kept = own.isEmpty() ? kept : kept(kept, column, own);
        }
        return kept;
    }

    private List<Part> kept(List<Part> parts, Field column, List<ColumnPredicate> restrictions) {
        List<PlainRange> ranges = new ArrayList<>();
        List<ColumnPredicate> others = new ArrayList<>();
        for (ColumnPredicate restriction : restrictions) {
            PlainRange.of(restriction, column.type().bare())
                    .ifPresentOrElse(ranges::add, () -> others.add(restriction));
        }
        String type = column.type().bare().toString();
        List<Part> kept = new ArrayList<>();
        List<UUID> measured = new ArrayList<>();
        List<List<Object>> rows = new ArrayList<>();
        for (Part part : parts) {
            List<Object> bounds = bounds(part, column, type);
            if (bounds.isEmpty()) {
                kept.add(part);
            } else if (meetsAll(bounds, ranges)) {
                kept.add(part);
                measured.add(part.id());
                rows.add(bounds);
            }
        }
        if (!others.isEmpty() && !rows.isEmpty()) {
            Set<UUID> dropped =
                    ruledOut(column, rows, others).mapToObj(measured::get).collect(Collectors.toSet());
            kept.removeIf(part -> dropped.contains(part.id()));
        }
        return kept;
    }

    /** The least and the greatest value, unless the part has none that hold for the column as it is now. */
    private List<Object> bounds(Part part, Field column, String type) {
        for (Part.Bounds bounds : part.bounds()) {
            if (bounds.column().equals(column.name())
                    && bounds.type().equals(type)
                    && tree.table().schemas().hasKept(column.name(), part.schemaVersion())) {
                return List.of(
                        PartBounds.decode(column.type(), bounds.least()),
                        PartBounds.decode(column.type(), bounds.greatest()));
            }
        }
        return List.of();
    }

    private static boolean meetsAll(List<Object> bounds, List<PlainRange> ranges) {
        for (PlainRange range : ranges) {
            if (!range.meets(bounds.get(0), bounds.get(1))) {
                return false;
            }
        }
        return true;
    }

    /** The indexes of the pairs of bounds between which no value meets the restrictions. */
    private IntStream ruledOut(Field column, List<List<Object>> rows, List<ColumnPredicate> restrictions) {
        List<Field> fields = List.of(column, column);
        Plan bounds = Plan.scanning(fields, Block.ofRows(fields, rows));
        List<Term> tests = restrictions.stream()
                .flatMap(each -> test(each, bounds).stream())
                .toList();
        if (tests.isEmpty()) {
            return IntStream.empty();
        }
        Column possible = context.executor()
                .collect(Plan.of(bounds.relation(), List.of(not(isNotTrue(Terms.all(tests))))))
                .column(0);
        return IntStream.range(0, rows.size()).filter(i -> Objects.equals(possible.get(i), 0L));
    }

    /** A partition expression has one value in a part, which is therefore the one that it has for the least row. */
    private Optional<Term> test(ColumnPredicate restriction, Plan bounds) {
        Term least = Analyzer.expressions(List.of(restriction.key()), new PlanInput(bounds), context)
                .get(0);
        Term greatest =
                restriction.key() instanceof Identifier ? bounds.variables().get(1) : least;
        List<Constant> values = restriction.values();
        boolean isList = restriction.comparison().equals("in");
        if (values.isEmpty()
                || values.size() > LONGEST_LIST
                || !values.stream()
                        .allMatch(value ->
                                keepsOrder(least.type().bare(), value.type().bare(), isList))) {
            return Optional.empty();
        }
        List<Term> choices = values.stream()
                .map(value -> switch (restriction.comparison()) {
                    case "less", "lessOrEquals" -> compare(restriction.comparison(), least, value);
                    case "greater", "greaterOrEquals" -> compare(restriction.comparison(), greatest, value);
                    case "notEquals" ->
                        any(List.of(
                                BasicTerms.compare(least, NOT_EQUALS, greatest), compare("notEquals", least, value)));
                    default ->
                        Terms.all(List.of(
                                compare("lessOrEquals", least, value), compare("greaterOrEquals", greatest, value)));
                })
                .toList();
        return Optional.of(any(choices));
    }

    /** IN converts its values to the type of the key, where a comparison would convert both to a wider one. */
    private static boolean keepsOrder(Type key, Type value, boolean isList) {
        boolean isTime = key.isDate() || key.isDateTime();
        if ((key.isInteger() && value.isInteger()) || ((isTime || key == SimpleType.STRING) && key.equals(value))) {
            return true;
        }
        if (isList) {
            return value == SimpleType.STRING && key.isDate();
        }
        return isTime
                ? value.isDate() || value.isDateTime() || value.isInteger() || value == SimpleType.STRING
                : key.isInteger() && value.isNumber();
    }

    private Term compare(String function, Term bound, Term value) {
        return new ScalarCalls(BuiltInFunctions.TABLE, context).call(function, List.of(bound, value));
    }
}
