package dev.penstock.internal.sql.plan;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A relation, and the columns of it that are the result. */
public record Plan(Relation relation, List<Output> outputs) {
    public record Output(String name, Variable variable) {}

    /** Computes a column for each name. */
    public static Plan of(Relation input, List<String> names, List<? extends Term> terms) {
        List<Assignment> assignments = terms.stream().map(Assignment::of).toList();
        List<Output> outputs = IntStream.range(0, names.size())
                .mapToObj(i -> new Output(names.get(i), assignments.get(i).variable()))
                .toList();
        return new Plan(new Project(input, assignments), outputs);
    }

    /** Computes columns that need no names. */
    public static Plan of(Relation input, List<? extends Term> terms) {
        return of(input, Collections.nCopies(terms.size(), ""), terms);
    }

    public static Plan scanning(List<Field> fields, Block block) {
        List<Output> outputs = fields.stream()
                .map(field -> new Output(field.name(), Variable.fresh(field.type())))
                .toList();
        return new Plan(
                new BlockScan(block, outputs.stream().map(Output::variable).toList()), outputs);
    }

    /** The input of a query that has no FROM. */
    public static Relation oneRow() {
        return new Numbers(Variable.fresh(UINT64), 0, 1);
    }

    /** Replaces every node, as {@link Relation#rewrite} does. */
    public Plan rewrite(UnaryOperator<Relation> change) {
        return new Plan(relation.rewrite(change), outputs);
    }

    public List<Field> fields() {
        return outputs.stream()
                .map(output -> new Field(output.name(), output.variable().type()))
                .toList();
    }

    public List<Variable> variables() {
        return outputs.stream().map(Output::variable).toList();
    }
}
