package dev.penstock.internal.sql.context;

import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import java.util.List;

/** The result of a subquery or of a table function. */
public record PlanInput(Plan plan) implements TableInput {
    @Override
    public List<ColumnDeclaration> columns() {
        return plan.fields().stream().map(ColumnDeclaration::of).toList();
    }

    @Override
    public Variable variable(String column) {
        return plan.outputs().stream()
                .filter(output -> output.name().equals(column))
                .findFirst()
                .orElseThrow()
                .variable();
    }

    @Override
    public Relation relation() {
        return plan.relation();
    }
}
