package dev.penstock.internal.collapse;

import static dev.penstock.internal.function.BasicTerms.compare;
import static dev.penstock.internal.syntax.Operator.EQUALS;
import static dev.penstock.internal.type.IntegerType.INT64;

import dev.penstock.internal.column.Column;
import dev.penstock.internal.format.input.Rows;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Terms;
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
        return new CollapsingRule(Markers.sign(arguments));
    }

    @Override
    public List<String> requiredColumns() {
        return List.of(sign);
    }

    @Override
    public Relation collapse(Rows rows) {
        Term signs = rows.column(sign);
        Term sequence = rows.sequence();
        Term ifState = Terms.sql(INT64, "CASE WHEN {0} = 1 THEN {1} END", signs, sequence);
        Term ifCancel = Terms.sql(INT64, "CASE WHEN {0} = -1 THEN {1} END", signs, sequence);
        return rows.qualify(
                "({1} <> 0 OR {2} = {4}) AND (({0} = {2} AND {1} >= 0) OR ({0} = {3} AND {1} <= 0))",
                sequence,
                rows.over("sum", signs),
                rows.over("max", ifState),
                rows.over("min", ifCancel),
                rows.over("max", sequence));
    }

    @Override
    public Optional<Term> visibility(Rows rows) {
        return Optional.of(compare(rows.column(sign), EQUALS, Term.Constant.of(1)));
    }

    @Override
    public void check(Function<String, Column> columns) {
        Markers.requireEither(sign, columns.apply(sign), 1, -1);
    }
}
