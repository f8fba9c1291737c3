package dev.penstock.internal.table.input;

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
import java.util.function.Supplier;

/** A table read under another's name, which shows some of its columns as they are. */
public record NarrowedInput(List<ColumnDeclaration> columns, TableInput target) implements TableInput {
    /** Columns of other types are converted, and then PREWHERE does not reach the target. */
    public static TableInput of(List<ColumnDeclaration> columns, TableInput target) {
        List<Field> stored = target.columns().stream()
                .filter(ColumnDeclaration::isStored)
                .map(ColumnDeclaration::field)
                .toList();
        return columns.stream().map(ColumnDeclaration::field).allMatch(stored::contains)
                ? new NarrowedInput(columns, target)
                : new ConvertedInput(columns, target);
    }

    @Override
    public List<Field> virtualColumns() {
        return target.virtualColumns();
    }

    @Override
    public Variable variable(String column) {
        return target.variable(column);
    }

    @Override
    public Relation relation() {
        return target.relation();
    }

    @Override
    public OptionalLong rowCount() {
        return target.rowCount();
    }

    @Override
    public boolean applyPrewhere(Supplier<Term> condition) {
        return target.applyPrewhere(condition);
    }

    @Override
    public TableInput sampled(SampleClause sample) {
        return new NarrowedInput(columns, target.sampled(sample));
    }

    @Override
    public boolean isOrdered() {
        return target.isOrdered();
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return target.prunableColumns();
    }

    @Override
    public Relation relation(ScanCondition condition) {
        return target.relation(condition);
    }

    @Override
    public List<AggregateProjection> aggregateProjections() {
        return target.aggregateProjections();
    }

    @Override
    public ScanSampler sampler() {
        return target.sampler();
    }
}
