package dev.penstock.internal.table.collapse;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.any;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.syntax.Operator.EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.GREATER_OR_EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.LESS_OR_EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.NOT_EQUALS;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Keeps the last state row (sign 1) of a key that has more of those, and the first cancel row (sign -1) of one that has
 * more of these. Of a key with as many of each it keeps both if a state came last, and otherwise neither.
 */
public record CollapsingRule(String sign) implements CollapseRule {
    public static CollapseRule of(EngineArguments arguments) {
        arguments.requireCount(1, 1, "a sign column");
        return new CollapsingRule(SignColumns.sign(arguments));
    }

    @Override
    public List<String> requiredColumns() {
        return List.of(sign);
    }

    @Override
    public Relation collapse(Rows rows) {
        Term signs = rows.column(sign);
        Term sequence = rows.sequence();
        Term isState = compare(signs, EQUALS, Constant.of(1));
        Assignment balance = Assignment.of(rows.over("sum", signs));
        Assignment last = Assignment.of(rows.over("max", sequence));
        Assignment lastState = Assignment.of(rows.over("max", ifElse(INT64, isState, sequence, Constant.NULL)));
        Assignment firstCancel = Assignment.of(rows.over("min", ifElse(INT64, isState, Constant.NULL, sequence)));
        Term keepsAny = any(List.of(
                compare(balance.variable(), NOT_EQUALS, Constant.of(0)),
                compare(lastState.variable(), EQUALS, last.variable())));
        Term isKept = any(List.of(
                Terms.all(List.of(
                        compare(sequence, EQUALS, lastState.variable()),
                        compare(balance.variable(), GREATER_OR_EQUALS, Constant.of(0)))),
                Terms.all(List.of(
                        compare(sequence, EQUALS, firstCancel.variable()),
                        compare(balance.variable(), LESS_OR_EQUALS, Constant.of(0))))));
        return new Relation.Filter(
                rows.with(List.of(balance, last, lastState, firstCancel)).relation(),
                Terms.all(List.of(keepsAny, isKept)));
    }

    @Override
    public Optional<Term> visibility(Rows rows) {
        return Optional.of(compare(rows.column(sign), EQUALS, Constant.of(1)));
    }

    @Override
    public void check(Function<String, Column> columns) {
        SignColumns.requireEither(sign, columns.apply(sign), 1, -1);
    }
}
