package dev.penstock.internal.table.collapse;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.arithmetic;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.syntax.Operator.EQUALS;
import static dev.penstock.internal.sql.syntax.Operator.GREATER;
import static dev.penstock.internal.sql.syntax.Operator.MULTIPLY;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec.Frame;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Among the rows of one key and version, each cancels the latest remaining row of the other sign. */
public record VersionedCollapsingRule(String sign, String version) implements CollapseRule {
    public static CollapseRule of(EngineArguments arguments) {
        arguments.requireCount(2, 2, "a sign column and a version column");
        return new VersionedCollapsingRule(SignColumns.sign(arguments), arguments.version(1));
    }

    @Override
    public List<String> requiredColumns() {
        return List.of(sign, version);
    }

    /** A row remains if it takes the running sum of signs away from zero, and that sum never comes back. */
    @Override
    public Relation collapse(Rows given) {
        Term signs = given.column(sign);
        Rows versions = new Rows(
                given.relation(),
                given.columns(),
                Stream.concat(given.key().stream(), Stream.of(given.column(version)))
                        .toList(),
                given.sequence());
        Assignment running = Assignment.of(versions.over("sum", signs, Frame.UP_TO_CURRENT_ROW));
        Rows rows = versions.with(List.of(running));
        Assignment least = Assignment.of(rows.over("min", running.variable(), Frame.FROM_CURRENT_ROW));
        Assignment greatest = Assignment.of(rows.over("max", running.variable(), Frame.FROM_CURRENT_ROW));
        Term leavesZero = compare(arithmetic(running.variable(), MULTIPLY, signs), GREATER, Constant.of(0));
        Term nearestLater =
                ifElse(INT64, compare(signs, EQUALS, Constant.of(1)), least.variable(), greatest.variable());
        return new Relation.Filter(
                rows.with(List.of(least, greatest)).relation(),
                Terms.all(List.of(leavesZero, compare(running.variable(), EQUALS, nearestLater))));
    }

    @Override
    public void check(Function<String, Column> columns) {
        SignColumns.requireEither(sign, columns.apply(sign), 1, -1);
    }
}
