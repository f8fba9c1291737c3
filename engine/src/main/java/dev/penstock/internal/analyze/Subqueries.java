package dev.penstock.internal.analyze;

import static dev.penstock.internal.type.IntegerType.UINT8;

import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Relation.Filter;
import dev.penstock.internal.plan.Relation.Project;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Subplan;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.print.ExpressionPrinter;
import dev.penstock.internal.syntax.Expression.Subquery;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.List;

/** Queries that stand inside expressions. Several columns make a tuple. */
final class Subqueries {
    private final Surroundings surroundings;

    Subqueries(Surroundings surroundings) {
        this.surroundings = surroundings;
    }

    /** NULL, or the default of a type that cannot be, where the query has no row. */
    Resolved scalar(Subquery subquery) {
        Subplan rows = subplan(subquery.query());
        Type type = rows.type().withoutLowCardinality().nullable();
        return Resolved.of(
                Terms.sql(type, "coalesce({0}, {1})", rows, Constant.defaultOf(type)),
                identity(subquery.query()),
                List.of());
    }

    Resolved exists(Subquery subquery) {
        return Resolved.of(
                Terms.condition("EXISTS {0}", subplan(subquery.query())),
                "exists" + identity(subquery.query()),
                List.of());
    }

    /** The right side of IN. It has no NULL, since that matches nothing. */
    Resolved set(Query query) {
        Plan plan = QueryAnalyzer.analyze(query, surroundings);
        List<Variable> columns = plan.variables();
        Term complete = Terms.condition(UINT8, Terms.holes(columns.size(), "{%d} IS NOT NULL", " AND "), columns);
        List<Term> bare = columns.stream()
                .map(column -> Terms.retyped(column, column.type().bare()))
                .toList();
        return Resolved.of(
                oneColumn(Plan.of(new Filter(plan.relation(), complete), bare), List.of()),
                "set" + identity(query),
                List.of());
    }

    private Subplan subplan(Query query) {
        Plan plan = QueryAnalyzer.analyze(query, surroundings);
        List<String> names = plan.fields().stream().map(Field::name).distinct().toList();
        return oneColumn(plan, names.size() == plan.outputs().size() ? names : List.of());
    }

    private static Subplan oneColumn(Plan plan, List<String> names) {
        List<Variable> columns = plan.variables();
        Term value = columns.size() == 1
                ? columns.get(0)
                : Terms.tuple(new TupleType(columns.stream().map(Variable::type).toList(), names), columns);
        return new Subplan(value.type(), new Project(plan.relation(), List.of(Assignment.of(value))));
    }

    private static String identity(Query query) {
        return ExpressionPrinter.oneLine(new Subquery(query, Place.NOWHERE));
    }
}
