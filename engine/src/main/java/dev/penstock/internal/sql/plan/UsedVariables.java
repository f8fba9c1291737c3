package dev.penstock.internal.sql.plan;

import com.google.common.collect.Lists;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the variables that a plan's result depends on. DuckDB neither computes nor reads the others. */
public final class UsedVariables {
    private final Set<Long> used = new HashSet<>();

    /** Adds what these outputs of a relation depend on. It does not enter subqueries. */
    public void add(Relation relation, List<Variable> outputs) {
        outputs.forEach(this::use);
        visit(relation);
    }

    /**
     * The same, until nothing more is found. Several scans may have the same variables, so one that turns out to be used
     * may also be computed by a node that has been passed.
     */
    public void addRepeatedly(Relation relation, List<Variable> outputs) {
        for (int before = -1; before < used.size(); ) {
            before = used.size();
            add(relation, outputs);
        }
    }

    public boolean contains(Variable variable) {
        return used.contains(variable.id());
    }

    private void visit(Relation node) {
        if (node instanceof Project || node instanceof Relation.Extend) {
            Lists.reverse(node.assignments()).stream()
                    .filter(assignment -> contains(assignment.variable()))
                    .forEachOrdered(assignment -> use(assignment.term()));
        } else if (node instanceof Relation.UnionAll union) {
            List<Assignment> first = union.branches().get(0).assignments();
            for (Project branch : union.branches()) {
                IntStream.range(0, first.size())
                        .filter(i -> contains(first.get(i).variable()))
                        .forEach(i -> use(branch.assignments().get(i).variable()));
            }
        } else if (node instanceof Relation.Distinct || node instanceof Relation.IntersectOrExcept) {
            node.children().stream().flatMap(Relations::columns).forEach(this::use);
        } else {
            node.map(child -> child, this::use);
        }
        // The body of a Reuse comes last among its children, and decides which of the reused columns are needed.
        Lists.reverse(node.children()).forEach(this::visit);
    }

    private Term use(Term term) {
        used.addAll(term.traits().variables());
        return term;
    }
}
