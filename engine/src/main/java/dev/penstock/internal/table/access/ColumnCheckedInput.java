package dev.penstock.internal.table.access;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.AggregateProjection;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.ScanSampler;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.SampleClause;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A table of which the user may read only some columns.
 *
 * @param check refuses the others, by name
 */
record ColumnCheckedInput(TableInput table, Consumer<String> check) implements TableInput {
    @Override
    public Variable variable(String column) {
        check.accept(column);
        return table.variable(column);
    }

    @Override
    public TableInput sampled(SampleClause sample) {
        return new ColumnCheckedInput(table.sampled(sample), check);
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.columns();
    }

    @Override
    public List<Field> virtualColumns() {
        return table.virtualColumns();
    }

    @Override
    public Relation relation() {
        return table.relation();
    }

    @Override
    public Relation relation(ScanCondition condition) {
        return table.relation(condition);
    }

    @Override
    public OptionalLong rowCount() {
        return table.rowCount();
    }

    @Override
    public boolean applyPrewhere(Supplier<Term> condition) {
        return table.applyPrewhere(condition);
    }

    @Override
    public boolean isOrdered() {
        return table.isOrdered();
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return table.prunableColumns();
    }

    @Override
    public List<AggregateProjection> aggregateProjections() {
        return table.aggregateProjections();
    }

    @Override
    public ScanSampler sampler() {
        return table.sampler();
    }
}
