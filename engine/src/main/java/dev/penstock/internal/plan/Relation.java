package dev.penstock.internal.plan;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.type.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A step that produces rows. Its columns are variables, which later steps use in their terms. */
public sealed interface Relation {
    record Assignment(Variable variable, Term term) {
        public static Assignment of(Term term) {
            return new Assignment(Variable.fresh(term.type()), term);
        }
    }

    record SortKey(Term term, boolean descending, boolean nullsFirst) {
        public static SortKey ascending(Term term) {
            return new SortKey(term, false, false);
        }
    }

    /** Each variable is the block's column of the same index. */
    record BlockScan(Block block, List<Variable> variables) implements Relation {}

    /**
     * Reads Parquet files that all have the given fields.
     *
     * @param variables the fields that are read, by their index
     * @param sequence grows with the position of a file in the list, and then with that of a row in its file
     */
    record PartScan(
            List<Path> files,
            List<Field> fields,
            Map<Integer, Variable> variables,
            @Nullable Variable sequence) implements Relation {}

    /** Consecutive UInt64 values. */
    record Numbers(Variable variable, long first, long count) implements Relation {}

    record Filter(Relation input, Term condition) implements Relation {}

    /** Has only the assigned columns, in order. */
    record Project(Relation input, List<Assignment> assignments) implements Relation {}

    /** With no keys it has one row, even for no input. */
    record Aggregate(Relation input, List<Assignment> keys, List<Assignment> aggregates) implements Relation {}

    record Distinct(Relation input) implements Relation {}

    /** Keeps the first row of each group, in the given order. */
    record FirstOfGroup(Relation input, List<Term> keys, List<SortKey> order) implements Relation {}

    record Sort(Relation input, List<SortKey> keys) implements Relation {}

    record Limit(Relation input, long offset, OptionalLong count) implements Relation {}

    /** The inputs are matched by position, and the columns are those of the first. */
    record Concatenate(List<Project> inputs) implements Relation {}
}
