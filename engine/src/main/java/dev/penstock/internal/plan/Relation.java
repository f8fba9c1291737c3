package dev.penstock.internal.plan;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.govern.Amount;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A step that produces rows. Its columns are variables, which later steps use in their terms. */
public sealed interface Relation {
    /** The steps directly before this one. */
    default List<Relation> inputs() {
        return this instanceof Unary step ? List.of(step.input()) : List.of();
    }

    sealed interface Unary extends Relation {
        Relation input();
    }

    record Assignment(Variable variable, Term term) {
        public static Assignment of(Term term) {
            return new Assignment(Variable.fresh(term.type()), term);
        }
    }

    record SortKey(Term term, boolean descending, boolean nullsFirst) {
        public static SortKey ascending(Term term) {
            return new SortKey(term, false, false);
        }

        /** ClickHouse puts nan next to NULL, whichever way the rest goes. To DuckDB it is the largest number. */
        public static List<SortKey> placingNan(List<SortKey> keys) {
            List<SortKey> placed = new ArrayList<>();
            for (SortKey key : keys) {
                if (key.term.type().bare().kind() == Kind.FLOAT && key.descending != key.nullsFirst) {
                    placed.add(new SortKey(Terms.condition("isnan({0})", key.term), key.nullsFirst, key.nullsFirst));
                }
                placed.add(key);
            }
            return placed;
        }

        /** The SQL that follows the term. */
        public String direction() {
            return (descending ? " DESC" : "") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
        }
    }

    /** Each variable is the block's column of the same index. */
    record BlockScan(Block block, List<Variable> variables) implements Relation {}

    /** Reads blocks from outside, as the query needs them. Each run of the plan opens a feed of its own. */
    record FeedScan(String source, Supplier<Feed> opener, List<Variable> variables) implements Relation {}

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
            @Nullable Variable sequence) implements Relation {
        /** The sequence has the position of the file above this many bits. */
        public static final int ROW_BITS = 40;
    }

    /** Has the rows of its input, and tells EXPLAIN which parts of which table they come from. */
    record TableRead(Relation input, String table, List<String> parts, int allParts, Amount size) implements Unary {}

    /** Consecutive UInt64 values. */
    record Numbers(Variable variable, long first, long count) implements Relation {}

    record Filter(Relation input, Term condition) implements Unary {}

    /** Has only the assigned columns, in order. */
    record Project(Relation input, List<Assignment> assignments) implements Unary {}

    /** Has its input's columns and the assigned ones, whose terms may call window functions. */
    record Extend(Relation input, List<Assignment> assignments) implements Unary {
        public static Relation of(Relation input, List<Assignment> assignments) {
            return assignments.isEmpty() ? input : new Extend(input, assignments);
        }
    }

    /** Repeats each row for the elements of some arrays of one size. Each variable is an element of its term. */
    record Unnest(Relation input, List<Assignment> arrays) implements Unary {}

    /**
     * With no keys it has one row, even for no input.
     *
     * @param sets if there are any, it groups by each, and the keys whose terms are not in a set are NULL
     */
    record Aggregate(Relation input, List<Assignment> keys, List<Assignment> aggregates, List<List<Term>> sets)
            implements Unary {
        public Aggregate(Relation input, List<Assignment> keys, List<Assignment> aggregates) {
            this(input, keys, aggregates, List.of());
        }
    }

    record Distinct(Relation input) implements Unary {}

    /** Keeps the first row of each group, in the given order. */
    record FirstOfGroup(Relation input, List<Term> keys, List<SortKey> order) implements Unary {}

    record Sort(Relation input, List<SortKey> keys) implements Unary {}

    record Limit(Relation input, long offset, OptionalLong count) implements Unary {}

    /** The inputs are matched by position, and the columns are those of the first. */
    record Concatenate(List<Project> branches) implements Relation {
        @Override
        public List<Relation> inputs() {
            return List.copyOf(branches);
        }
    }

    /** The rows of the left that are in the right, or those that are not. Columns are matched by position. */
    record Compare(Project left, Project right, boolean keepsShared, boolean distinct) implements Relation {
        @Override
        public List<Relation> inputs() {
            return List.of(left, right);
        }
    }

    /** The nearest row is that which comes closest in the one inequality of the condition. */
    enum Pairing {
        INNER,
        LEFT,
        FULL,
        NEAREST,
        NEAREST_OR_NONE
    }

    /** Has the columns of both sides. Those of a missing row are NULL, whatever their types say. */
    record Join(Relation left, Relation right, Pairing pairing, Term condition) implements Relation {
        @Override
        public List<Relation> inputs() {
            return List.of(left, right);
        }
    }

    /** Computes some rows once, for a body that reads them several times. */
    record Reuse(Reused name, Relation rows, Relation body) implements Relation {
        @Override
        public List<Relation> inputs() {
            return List.of(rows, body);
        }
    }

    record Reused(long id) implements Relation {}
}
