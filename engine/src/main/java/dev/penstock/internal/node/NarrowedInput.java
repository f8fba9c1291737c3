package dev.penstock.internal.node;

import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Restriction;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.type.Field;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** A table read under another's name, which shows some of its columns as they are. */
record NarrowedInput(List<ColumnDeclaration> columns, Input target) implements Input {
    /** Columns of other types are converted, and then neither pruning nor PREWHERE reaches the target. */
    static Input of(List<ColumnDeclaration> columns, Input target) {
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
    public boolean filterStored(Supplier<Term> condition) {
        return target.filterStored(condition);
    }

    @Override
    public boolean isOrdered() {
        return target.isOrdered();
    }

    @Override
    public List<Expression> prunableKeys() {
        List<String> shown = columns.stream().map(ColumnDeclaration::name).toList();
        return target.prunableKeys().stream()
                .filter(key -> PartBounds.names(key).allMatch(shown::contains))
                .toList();
    }

    @Override
    public void prune(List<Restriction> restrictions) {
        target.prune(restrictions);
    }
}
