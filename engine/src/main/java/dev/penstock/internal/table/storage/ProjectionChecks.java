package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.ILLEGAL_PROJECTION;
import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.projection.ProjectionSource;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.HashSet;
import java.util.Set;

/** Checks the PROJECTION clauses of a MergeTree table. */
record ProjectionChecks(MergeTree tree, QueryContext context) {
    private static final Set<String> INDEX_TYPES = Set.of("basic", "commit_order");

    void checkAll() {
        Set<String> names = new HashSet<>();
        for (ProjectionDeclaration projection : tree.projections()) {
            String subject = "Projection " + SqlQuoting.name(projection.name());
            if (!names.add(projection.name())) {
                throw new PenstockException(ILLEGAL_PROJECTION, subject + " already exists");
            }
            try {
                check(projection);
            } catch (PenstockException e) {
                throw new PenstockException(e.errorCode(), subject + " does not fit the table: " + e.getMessage(), e);
            }
        }
        if (tree.rule().isPresent()) {
            tree.requireProjectionsRebuilt("Engine " + tree.clause().name());
        }
    }

    private void check(ProjectionDeclaration projection) {
        if (projection.indexType() != null
                && !INDEX_TYPES.contains(ExpressionPrinter.oneLine(projection.indexType()))) {
            throw projection
                    .indexType()
                    .place()
                    .error(INCORRECT_QUERY, "The type of its index must be basic or commit_order");
        }
        if (!projection.aggregates() && !projection.query().groupBy().keys().isEmpty()) {
            throw new PenstockException(ILLEGAL_PROJECTION, "It cannot have both GROUP BY and ORDER BY");
        }
        projection.query().expressions().forEach(ProjectionChecks::refuseSubqueries);
        if (!projection.aggregates()
                && projection.sortingKey().stream().anyMatch(Expression.Literal.class::isInstance)) {
            throw new PenstockException(ILLEGAL_COLUMN, "Its ORDER BY cannot have a constant");
        }

        Plan plan = new ProjectionSource(tree.table()).analyze(projection, context);
        if (projection.aggregates()
                && ProjectionSource.aggregation(plan.relation()).isEmpty()) {
            throw new PenstockException(BAD_ARGUMENTS, "It needs an ORDER BY, a GROUP BY or an aggregate function");
        }
    }

    private static void refuseSubqueries(Expression expression) {
        if (expression instanceof Expression.Subquery) {
            throw expression.place().error(NOT_IMPLEMENTED, "A subquery in a projection is not supported");
        }
        expression.children().forEach(ProjectionChecks::refuseSubqueries);
    }
}
