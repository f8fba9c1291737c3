package dev.penstock.internal.table.collapse;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.syntax.Operator.EQUALS;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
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
        SignColumns.requireEither(sign, columns.apply(sign), 1, -1);
    }
}
