package dev.penstock.internal.sql.analyze;

import static dev.penstock.internal.sql.function.BasicTerms.coalesce;
import static dev.penstock.internal.sql.function.BasicTerms.rawCast;
import static dev.penstock.spi.ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.analyze.step.ResolvedExpression;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.optimize.Optimizer;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermTraits;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Subquery;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Plans the subqueries inside expressions. A subquery with several columns gives a tuple. As in ClickHouse, an
 * uncorrelated scalar subquery is executed during analysis and becomes a constant.
 */
final class SubqueryPlanner {
    /** A larger result stays a subquery, because a literal of that size would be slower. */
    private static final int MOST_INLINED_VALUES = 10_000;

    /**
     * Where a subquery stands.
     *
     * @param columns finds the columns of the query around it
     * @param isInLambda DuckDB allows no subquery there
     */
    record Site(Function<Identifier, Optional<ResolvedExpression>> columns, boolean isInLambda) {}

    private record Planned(Subplan rows, int width, List<ResolvedExpression> outerColumns) {}

    private final OuterScope surroundings;
    private final Map<String, Term> constants = new HashMap<>();

    SubqueryPlanner(OuterScope surroundings) {
        this.surroundings = surroundings;
    }

    /** NULL where the query has no row, and an error if its type cannot be NULL. */
    ResolvedExpression scalar(Subquery subquery, Site site) {
        return value("", subquery.query(), site, rows -> {
            Type type = rows.type().kind() == TypeKind.LOW_CARDINALITY
                    ? rows.type()
                    : rows.type().nullable();
            Term failure = Terms.failure(
                    type,
                    INCORRECT_RESULT_OF_SCALAR_SUBQUERY,
                    "A scalar subquery returned no row, and its type " + type + " cannot be NULL");
            return type.isNullable() ? rawCast(type, rows) : coalesce(type, rows, failure);
        });
    }

    ResolvedExpression exists(Subquery subquery, Site site) {
        return value("exists", subquery.query(), site, BasicTerms::exists);
    }

    /** The right side of IN. It has no NULL unless that can match. With NULLs, and in a lambda, it is an array. */
    ResolvedExpression set(Query query, List<Term> left, boolean keepsNulls, Site site) {
        if (TermTraits.of(left, false).hasSubquery()) {
            surroundings.budget().spendOnChainedSet();
        }
        Planned planned = plan(query, site, plan -> {
            if (keepsNulls) {
                return plan;
            }
            List<Variable> columns = plan.variables();
            Term complete =
                    Terms.all(columns.stream().map(BasicTerms::isNotNull).toList());
            return Plan.of(
                    new Filter(plan.relation(), complete),
                    columns.stream()
                            .map(column -> Terms.retyped(column, column.type().bare()))
                            .toList());
        });
        if (!planned.outerColumns().isEmpty()) {
            throw PenstockException.unsupported("A correlated subquery after IN");
        }
        Term set = planned.rows();
        if (keepsNulls || site.isInLambda()) {
            Term array = BasicTerms.collect(planned.rows());
            set = new Constant(array.type(), surroundings.context().evaluate(array));
        }
        return ResolvedExpression.of(set, "set" + identity(query), List.of());
    }

    private ResolvedExpression value(String kind, Query query, Site site, Function<Subplan, Term> valueOf) {
        String identity = kind + identity(query);
        Term known = constants.get(identity);
        if (known != null) {
            return ResolvedExpression.of(known, identity, List.of());
        }
        Planned planned = plan(query, site, UnaryOperator.identity());
        Term term = valueOf.apply(planned.rows());
        if (planned.outerColumns().isEmpty()) {
            Object value = surroundings.context().evaluate(term);
            if (planned.width() > 1 && term.type().bare() instanceof TupleType row) {
                // The tuple of several columns is Nullable only where there is no row, and has no names then.
                term = Terms.retyped(term, value == null ? new TupleType(row.elements()).nullable() : row);
            }
            if (site.isInLambda() || size(value) <= MOST_INLINED_VALUES) {
                term = new Constant(term.type(), value);
                constants.put(identity, term);
            }
        } else if (site.isInLambda()) {
            throw PenstockException.unsupported("A correlated subquery inside a lambda");
        }
        return ResolvedExpression.of(term, identity, planned.outerColumns());
    }

    private Planned plan(Query query, Site site, UnaryOperator<Plan> change) {
        OuterScope.Outer outer = new OuterScope.Outer(site.columns());
        Plan plan = change.apply(
                Optimizer.optimize(QueryAnalyzer.analyze(query, surroundings.within(outer)), surroundings.context()));
        List<Variable> columns = plan.variables();
        List<String> names = plan.fields().stream().map(Field::name).distinct().toList();
        Term value = columns.size() == 1
                ? columns.get(0)
                : Terms.tuple(
                        new TupleType(
                                columns.stream().map(Variable::type).toList(),
                                names.size() == columns.size() ? names : List.of()),
                        columns);
        List<ResolvedExpression> read = outer.read();
        return new Planned(
                new Subplan(
                        value.type(),
                        new Project(plan.relation(), List.of(Assignment.of(value))),
                        TermTraits.of(ResolvedExpression.terms(read), false).variables()),
                columns.size(),
                read);
    }

    private static long size(@Nullable Object value) {
        return value instanceof List<?> values
                ? 1 + values.stream().mapToLong(SubqueryPlanner::size).sum()
                : 1;
    }

    private String identity(Query query) {
        String text = ExpressionPrinter.oneLine(new Subquery(query, SourcePosition.NOWHERE));
        surroundings.budget().spendOnText(text.length());
        return text;
    }
}
