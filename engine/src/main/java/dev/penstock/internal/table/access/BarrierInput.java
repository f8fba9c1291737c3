package dev.penstock.internal.table.access;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.analyze.step.JoinAndDistinctOrder;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.SampleClause;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The rows of a table or a view that its reader may see, below a {@link Relation.Barrier}. It tells nothing of the others. */
public final class BarrierInput implements TableInput {
    private final TableInput table;
    private final Function<TableInput, List<Term>> filters;
    private final List<Term> conditions;
    private final Set<Variable> read = new LinkedHashSet<>();

    /** @param filters gives the conditions that a table's rows must meet, which may read any of its columns */
    public BarrierInput(TableInput table, Function<TableInput, List<Term>> filters) {
        this.table = table;
        this.filters = filters;
        this.conditions = filters.apply(table);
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
    public Variable variable(String column) {
        Variable variable = table.variable(column);
        read.add(variable);
        return variable;
    }

    @Override
    public TableInput sampled(SampleClause sample) {
        return new BarrierInput(table.sampled(sample), filters);
    }

    @Override
    public Relation relation() {
        Relation rows = table.scan();
        for (Term condition : conditions) {
            rows = condition.traits().hasSubquery()
                    ? JoinAndDistinctOrder.keepingOrder(rows, ordered -> new Relation.Filter(ordered, condition))
                    : new Relation.Filter(rows, condition);
        }
        return new Relation.Barrier(rows, List.copyOf(read));
    }
}
