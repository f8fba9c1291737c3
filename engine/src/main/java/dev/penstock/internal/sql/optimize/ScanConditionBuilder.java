package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.sql.plan.ScanCondition.ALWAYS;
import static dev.penstock.internal.sql.plan.ScanCondition.NEVER;
import static dev.penstock.internal.sql.syntax.Operator.EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.GREATER;
import static dev.penstock.internal.sql.syntax.Operator.GREATER_OR_EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.LESS;
import static dev.penstock.internal.sql.syntax.Operator.LESS_OR_EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.NOT_EQUALS;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.optimize.RowExpressionReducer.Placed;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Operator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Derives from a filter the condition that it puts on the rows of one table. Whatever is not understood counts as true.
 *
 * @param evaluator computes a constant term
 */
record ScanConditionBuilder(RowExpressionReducer expressions, Function<Term, @Nullable Object> evaluator) {
    private static final Map<Operator, Operator> MIRRORED = Map.of(
            EQUALS,
            EQUALS,
            NOT_EQUALS,
            NOT_EQUALS,
            LESS,
            GREATER,
            GREATER,
            LESS,
            LESS_OR_EQUALS,
            GREATER_OR_EQUALS,
            GREATER_OR_EQUALS,
            LESS_OR_EQUALS);

    /** A nan passes neither, but nothing is skipped by a range that could hold one. */
    private static final Map<Operator, Operator> NEGATED = Map.of(
            EQUALS,
            NOT_EQUALS,
            NOT_EQUALS,
            EQUALS,
            LESS,
            GREATER_OR_EQUALS,
            GREATER_OR_EQUALS,
            LESS,
            GREATER,
            LESS_OR_EQUALS,
            LESS_OR_EQUALS,
            GREATER);

    /** What holds in the rows where the filter has the given value, which excludes those where it is NULL. */
    ScanCondition where(Placed filter, boolean truth) {
        Placed placed = expressions.definition(filter);
        if (expressions.isExhausted()) {
            return ALWAYS;
        }
        if (placed.term() instanceof Constant constant && constant.value() instanceof Long number) {
            return (number != 0) == truth ? ALWAYS : NEVER;
        }
        if (!(placed.term() instanceof Call call)) {
            return flag(placed, truth);
        }
        return switch (call.name()) {
            case "not" -> where(placed.argument(0), !truth);
            // The hint is true in every row, so unlike a filter it leaves the rows that lie near those that match.
            case "indexHint" ->
                truth
                        ? ScanCondition.all(IntStream.range(0, call.arguments().size())
                                .mapToObj(i -> where(placed.argument(i), true)))
                        : ALWAYS;
            case "and", "or" -> {
                Stream<ScanCondition> operands =
                        IntStream.range(0, call.arguments().size()).mapToObj(i -> where(placed.argument(i), truth));
                yield call.name().equals("and") == truth ? ScanCondition.all(operands) : ScanCondition.any(operands);
            }
            default -> orAlways(() -> test(placed, call, truth)).map(SearchConditions::withMapEntry);
        };
    }

    /** A constant that cannot be computed may lie in a branch that the query never takes. */
    private static ScanCondition orAlways(Supplier<ScanCondition> condition) {
        try {
            return condition.get();
        } catch (DataException e) {
            return ALWAYS;
        }
    }

    private ScanCondition test(Placed placed, Call call, boolean truth) {
        String name = call.name();
        Optional<Operator> comparison = Operator.ofFunction(name).filter(NEGATED::containsKey);
        if (comparison.isPresent()) {
            Operator operator = truth ? comparison.get() : requireNonNull(NEGATED.get(comparison.get()));
            return isConstant(placed.argument(1))
                    ? compare(placed.argument(0), operator, placed.argument(1))
                    : compare(placed.argument(1), requireNonNull(MIRRORED.get(operator)), placed.argument(0));
        }
        if (name.equals("in") || name.equals("notIn")) {
            return in(placed.argument(0), placed.argument(1), name.equals("in") != truth);
        }
        if (name.equals("isNull") || name.equals("isNotNull")) {
            // The test of a type that is not Nullable is a constant, whatever lies under it.
            return call.body() instanceof Constant
                    ? ALWAYS
                    : about(
                            placed.argument(0),
                            subject -> new ScanCondition.IsNull(subject, name.equals("isNull") != truth));
        }
        String search = name.equals("notLike") && !truth ? "like" : truth ? name : "";
        if (SearchConditions.knows(search) && call.arguments().size() == 2 && isConstant(placed.argument(1))) {
            return about(
                    placed.argument(0), subject -> SearchConditions.of(search, subject, value(placed.argument(1))));
        }
        return flag(placed, truth);
    }

    /** A number that stands as a condition by itself. */
    private ScanCondition flag(Placed number, boolean truth) {
        return number.term().type().bare().isInteger()
                ? about(number, subject -> new ScanCondition.In(subject, List.of(0L), truth))
                : ALWAYS;
    }

    private ScanCondition compare(Placed left, Operator operator, Placed right) {
        if (operator == EQUALS && isConstant(right) && left.term().type() instanceof TupleType) {
            return tupleIn(
                    expressions.definition(left),
                    List.of(value(right)),
                    (subject, values) -> subject.compare(EQUALS, values.get(0)));
        }
        return isConstant(right)
                ? about(left, subject -> new ComparisonConditions(subject).compare(operator, value(right)))
                : ALWAYS;
    }

    private ScanCondition in(Placed left, Placed right, boolean isNegated) {
        if (!isConstant(right)) {
            return ALWAYS;
        }
        if (left.term().type().bare().isContainer()) {
            return isNegated
                    ? ALWAYS
                    : tupleIn(
                            expressions.definition(left),
                            members(right),
                            (subject, values) -> subject.in(values, false));
        }
        // Only a list that is written out is sure to give NULL for NULL, and not false.
        return isNegated && left.term().type().isNullable() && !(right.term() instanceof Constant)
                ? ALWAYS
                : about(left, subject -> new ComparisonConditions(subject).in(members(right), isNegated));
    }

    /** Each element of a tuple that is written out must be among the members' elements at its position. */
    private ScanCondition tupleIn(
            Placed left, List<Constant> members, BiFunction<ComparisonConditions, List<Constant>, ScanCondition> test) {
        if (!(left.term() instanceof Call tuple && tuple.name().equals("tuple"))) {
            return ALWAYS;
        }
        int size = tuple.arguments().size();
        List<List<Constant>> rows =
                members.stream().map(SearchConditions::elements).toList();
        if (size < 2
                || rows.stream()
                        .anyMatch(row -> row.size() != size || row.stream().anyMatch(each -> each.value() == null))) {
            return ALWAYS;
        }
        return ScanCondition.all(IntStream.range(0, size)
                .mapToObj(i -> about(
                        left.argument(i),
                        subject -> test.apply(
                                new ComparisonConditions(subject),
                                rows.stream().map(row -> row.get(i)).toList()))));
    }

    private List<Constant> members(Placed list) {
        return SearchConditions.elements(value(list));
    }

    private ScanCondition about(Placed subject, Function<RowExpression, ScanCondition> test) {
        return expressions.of(subject).map(test).orElse(ALWAYS);
    }

    private static boolean isConstant(Placed placed) {
        return placed.term().traits().isConstant() && !placed.term().traits().hasSubquery();
    }

    private Constant value(Placed constant) {
        Term term = Terms.source(constant.term());
        return term instanceof Constant known ? known : new Constant(term.type(), evaluator.apply(term));
    }
}
