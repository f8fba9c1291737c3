package dev.penstock.internal.sql.context;

import static dev.penstock.spi.ErrorCode.SAMPLING_NOT_SUPPORTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.plan.AggregateProjection;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.ScanSampler;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.SampleClause;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * One occurrence of a table, subquery or table function in a query. It reads only the columns whose variables have been
 * asked for, so {@link #relation} is called last.
 */
public interface TableInput extends VisibleColumns {
    Relation relation();

    /** Present where the number of rows is known without reading them. */
    default OptionalLong rowCount() {
        return OptionalLong.empty();
    }

    /** Applies PREWHERE before FINAL collapses the rows. Returns false, and does nothing, if this input has no FINAL. */
    default boolean applyPrewhere(Supplier<Term> condition) {
        return false;
    }

    /** The same input under a SAMPLE clause. */
    default TableInput sampled(SampleClause sample) {
        throw new PenstockException(SAMPLING_NOT_SUPPORTED, "SAMPLE needs a MergeTree table that has SAMPLE BY");
    }

    /** The variables of the columns that are read, by name, if conditions on them let the table skip data. */
    default Map<String, Variable> prunableColumns() {
        return Map.of();
    }

    /** Like {@link #relation()}, but it may leave out rows that fail the condition. The query filters them out in any case. */
    default Relation relation(ScanCondition condition) {
        return relation();
    }

    /** The relation for a plan that will be optimized. A table that can skip data is planned once its condition is known. */
    default Relation scan() {
        Map<String, Variable> columns = prunableColumns();
        return columns.isEmpty()
                ? relation()
                : new Relation.PrunableScan(
                        columns, isOrdered(), this::relation, sampler(), this::aggregateProjections);
    }

    default List<AggregateProjection> aggregateProjections() {
        return List.of();
    }

    default ScanSampler sampler() {
        return ScanSampler.NONE;
    }

    /** Whether the rows have an order that the query must keep, as a topic's do. Asked only of inputs with prunable columns. */
    default boolean isOrdered() {
        return false;
    }
}
