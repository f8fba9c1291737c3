package dev.penstock.internal.ingest.block;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.TermTraits;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.table.query.PlanDependencies;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.spi.FailureKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tells whether a view's error comes from a table that it joins, rather than from the messages. Such an error would
 * make every message fail alone, and all would become dead letters. So this runs the parts of the views that read other
 * tables by themselves. Running whole views on no rows would not do, since DuckDB skips the other side of a join with
 * an empty input.
 */
final class JoinedTablesCheck {
    private final QueryContext context;
    private final List<DataException> errors = new ArrayList<>();

    /** Fails as an outage if a view can no longer be planned, which computes its scalar subqueries. */
    JoinedTablesCheck(ViewPipeline pipeline, QueryContext context) {
        this.context = context;
        VersionedPipeline.plan(pipeline, context, column -> {}, new PlanDependencies())
                .forEach(plan -> search(plan.relation()));
    }

    /** Fails as an outage if the error comes about without the messages too. */
    void requireNotTheCauseOf(DataException error) {
        String text = String.valueOf(error.getMessage());
        if (errors.stream().anyMatch(own -> text.endsWith(String.valueOf(own.getMessage())))) {
            throw outage(error);
        }
    }

    static PenstockException outage(DataException error) {
        return new PenstockException(
                FailureKind.OUTAGE,
                error.errorCode(),
                error.getMessage()
                        + ". The fault is in another table that the view reads, and in no message. Mend that table",
                error);
    }

    private void search(Relation relation) {
        if (!readsNewRows(relation)) {
            run(relation, List.of());
            return;
        }
        for (Relation input : relation.children()) {
            if (relation instanceof Relation.Join join && !readsNewRows(input)) {
                run(input, List.of(join.condition()));
            } else {
                search(input);
            }
        }
        for (Subplan subplan : subqueries(relation)) {
            if (subplan.outerVariables().isEmpty()) {
                search(subplan.relation());
            }
        }
    }

    private static List<Subplan> subqueries(Relation relation) {
        return Terms.find(Subplan.class, Relations.terms(relation).toList());
    }

    /** Computes all its columns, and its side of the conditions. */
    private void run(Relation relation, List<Term> conditions) {
        List<Term.Variable> columns = Relations.columns(relation).toList();
        Set<Long> ids = TermTraits.of(columns, false).variables();
        List<Relation.Assignment> digests = Stream.concat(
                        columns.stream(), conditions.stream().flatMap(condition -> over(ids, condition)))
                .map(term -> Relation.Assignment.of(
                        AggregatedRelation.unordered().fold(IntegerType.UINT64, "max", BasicTerms.hash(term))))
                .toList();
        try {
            if (!digests.isEmpty()) {
                context.executor()
                        .collect(Plan.of(
                                new Relation.Aggregate(relation, List.of(), digests),
                                digests.stream()
                                        .map(Relation.Assignment::variable)
                                        .toList()));
            }
        } catch (DataException e) {
            errors.add(e);
        } catch (PenstockException e) {
            // Whole tables may take more than the view does, and that must not keep a bad message from being found.
            if (FailureKind.of(e) != FailureKind.INTERNAL) {
                throw e;
            }
        }
    }

    /** The operands of a condition that read only the given columns. */
    private static Stream<Term> over(Set<Long> columns, Term term) {
        if (term instanceof Term.Template template && template.form() == Term.Template.Form.CONDITION) {
            return template.operands().stream().flatMap(operand -> over(columns, operand));
        }
        Set<Long> read = term.traits().variables();
        return Stream.of(term).filter(unused -> !read.isEmpty() && columns.containsAll(read));
    }

    /** The new rows are a block of none. Reused rows are searched where they are computed. */
    private static boolean readsNewRows(Relation relation) {
        return (relation instanceof Relation.BlockScan scan && scan.block().rowCount() == 0)
                || relation instanceof Relation.Reused
                || relation.children().stream().anyMatch(JoinedTablesCheck::readsNewRows)
                || subqueries(relation).stream().anyMatch(subplan -> readsNewRows(subplan.relation()));
    }
}
