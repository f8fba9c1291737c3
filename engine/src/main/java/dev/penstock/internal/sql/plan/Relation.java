package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node of a plan, which produces rows. Its columns are variables, which the nodes above it use in their terms. */
public sealed interface Relation {
    /** The nodes that this one reads from. A subquery is not among them: it belongs to the term that contains it. */
    default List<Relation> children() {
        return this instanceof Unary step ? List.of(step.input()) : List.of();
    }

    /** The columns that this node computes. */
    default List<Assignment> assignments() {
        return List.of();
    }

    /** A copy of this node with each child replaced, and then each of its own terms. A leaf returns itself. */
    default Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
        return this;
    }

    default Relation mapChildren(UnaryOperator<Relation> change) {
        return map(change, UnaryOperator.identity());
    }

    /** Replaces every node of the tree, children first. The change must keep a {@link Project} a Project. */
    default Relation rewrite(UnaryOperator<Relation> change) {
        return change.apply(mapChildren(child -> child.rewrite(change)));
    }

    sealed interface Unary extends Relation {
        Relation input();

        @Override
        Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms);
    }

    record Assignment(Variable variable, Term term) {
        public static Assignment of(Term term) {
            return new Assignment(Variable.fresh(term.type()), term);
        }

        static List<Assignment> map(List<Assignment> assignments, UnaryOperator<Term> change) {
            return assignments.stream()
                    .map(each -> new Assignment(each.variable, change.apply(each.term)))
                    .toList();
        }
    }

    record SortKey(Term term, boolean descending, boolean nullsFirst) {
        public static SortKey ascending(Term term) {
            return new SortKey(term, false, false);
        }

        /** ClickHouse sorts nan next to NULL in both directions, while DuckDB takes it for the largest number. */
        public static List<SortKey> placingNan(List<SortKey> keys) {
            List<SortKey> placed = new ArrayList<>();
            for (SortKey key : keys) {
                if (key.term.type().bare().kind() == TypeKind.FLOAT && key.descending != key.nullsFirst) {
                    placed.add(new SortKey(Terms.condition("isnan({0})", key.term), key.nullsFirst, key.nullsFirst));
                }
                placed.add(key);
            }
            return placed;
        }

        static List<SortKey> map(List<SortKey> keys, UnaryOperator<Term> change) {
            return keys.stream()
                    .map(key -> new SortKey(change.apply(key.term), key.descending, key.nullsFirst))
                    .toList();
        }
    }

    /** Reads a block in memory. Each variable is the block's column of the same index. */
    record BlockScan(Block block, List<Variable> variables) implements Relation {}

    /** Streams blocks from outside, such as a topic. Each run of the plan calls the opener again. */
    record StreamScan(String source, Supplier<BlockSource> opener, List<Variable> variables) implements Relation {}

    /** Rows of a file, counted from 0. The end is not included. */
    record RowRange(long first, long end) {}

    /**
     * A file, or some ranges of it. There is at least one range then, and they ascend.
     *
     * @param remote null if the whole file is at the path
     */
    record ScannedFile(
            Path path,
            long fileRows,
            Optional<List<RowRange>> rows,
            PartLayout layout,
            Shredding shredding,
            FileStatistics statistics,
            @Nullable RemoteFile remote) {
        /** A file of the local disk, whose footer has not been read. */
        public ScannedFile(
                Path path, long fileRows, Optional<List<RowRange>> rows, PartLayout layout, Shredding shredding) {
            this(path, fileRows, rows, layout, shredding, FileStatistics.NONE, null);
        }

        public ScannedFile withRows(List<RowRange> chosen) {
            return new ScannedFile(path, fileRows, Optional.of(chosen), layout, shredding, statistics, remote);
        }

        /** For a scan that names the columns of shredded paths among its fields. */
        public ScannedFile withoutShredding() {
            return new ScannedFile(path, fileRows, rows, layout, Shredding.NONE, statistics, remote);
        }

        /** For a scan of which {@link StoredListAccess} reads these fields. */
        public ScannedFile withLists(Set<Integer> fields) {
            return remote == null
                    ? this
                    : new ScannedFile(path, fileRows, rows, layout, shredding, statistics, remote.withLists(fields));
        }

        public List<RowRange> ranges() {
            return rows.orElse(List.of(new RowRange(0, fileRows)));
        }

        public long rowCount() {
            return ranges().stream()
                    .mapToLong(range -> range.end() - range.first())
                    .sum();
        }
    }

    /**
     * Reads just the given rows of Parquet files that all have the given fields, in one layout.
     *
     * @param variables the fields that are read, by their index
     * @param sequence grows with the position of a file in the list, and then with that of a row in its file
     */
    record PartScan(
            List<ScannedFile> files,
            List<Field> fields,
            Map<Integer, Variable> variables,
            @Nullable Variable sequence) implements Relation {
        /** The low bits of the sequence, which hold the row's position. The file's position is in the bits above. */
        public static final int ROW_BITS = 40;
    }

    /**
     * A table that can skip data, before it is decided what to skip. The optimizer replaces it by what the reader returns.
     *
     * @param columns the variable of each column that is read
     * @param isOrdered what {@link Relations#isOrdered} says of the reader's result
     * @param reader plans the read, and may leave out any row that fails the condition
     */
    record PrunableScan(
            Map<String, Variable> columns,
            boolean isOrdered,
            Function<ScanCondition, Relation> reader,
            ScanSampler sampler,
            Supplier<List<AggregateProjection>> projections)
            implements Relation {
        public PrunableScan(
                Map<String, Variable> columns,
                boolean isOrdered,
                Function<ScanCondition, Relation> reader,
                ScanSampler sampler) {
            this(columns, isOrdered, reader, sampler, List::of);
        }
    }

    /** Passes on the rows of its input, and says which parts of which table they come from. */
    record TableRead(Relation input, ReadReport report, StoredListAccess lists) implements Unary {
        public TableRead(Relation input, ReadReport report) {
            this(input, report, (scan, field) -> Optional.empty());
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new TableRead(children.apply(input), report, lists);
        }
    }

    /**
     * Passes on the rows that a row policy or a view lets a user see. Nothing above it is computed for the rows that are
     * filtered out below it, since an error such as "cannot parse" would quote their values.
     *
     * @param variables the columns that are read above it
     */
    record Barrier(Relation input, List<Variable> variables) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Barrier(children.apply(input), variables);
        }
    }

    /** Consecutive UInt64 values. */
    record Numbers(Variable variable, long first, long count) implements Relation {}

    record Filter(Relation input, Term condition) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Filter(children.apply(input), terms.apply(condition));
        }
    }

    /** Has only the assigned columns, in order. Each value is computed from one row. */
    record Project(Relation input, List<Assignment> assignments) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Project(children.apply(input), Assignment.map(assignments, terms));
        }
    }

    /** Has its input's columns and the assigned ones. Each value is computed from one row. */
    record Extend(Relation input, List<Assignment> assignments) implements Unary {
        public static Relation of(Relation input, List<Assignment> assignments) {
            return assignments.isEmpty() ? input : new Extend(input, assignments);
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Extend(children.apply(input), Assignment.map(assignments, terms));
        }
    }

    /**
     * Like {@link Extend}, for terms that contain a {@link Term.WindowCall}. Their values depend on other rows, so no filter
     * or limit may move below this node.
     */
    record Window(Relation input, List<Assignment> assignments) implements Unary {
        public static Relation of(Relation input, List<Assignment> assignments) {
            return assignments.isEmpty() ? input : new Window(input, assignments);
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Window(children.apply(input), Assignment.map(assignments, terms));
        }
    }

    /**
     * Adds a column that grows with each row, so that the order can be restored later. Only the order of its values
     * matters, so a filter may move below this node.
     */
    record RowPosition(Relation input, Variable position) implements Unary {
        @Override
        public List<Assignment> assignments() {
            return List.of(new Assignment(position, WindowSpec.rowNumber(List.of(), List.of())));
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new RowPosition(children.apply(input), position);
        }
    }

    /** ARRAY JOIN: repeats each row for the elements of some arrays of one size. Each variable is an element of its term. */
    record Unnest(Relation input, List<Assignment> assignments) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Unnest(children.apply(input), Assignment.map(assignments, terms));
        }
    }

    /**
     * GROUP BY. With no keys it has one row, even for no input.
     *
     * @param sets the grouping sets, if any. A key whose term is not in a set is NULL in that set's rows
     * @param calls for the variable of each aggregate that a query wrote, what it wrote
     */
    record Aggregate(
            Relation input,
            List<Assignment> keys,
            List<Assignment> aggregates,
            List<List<Term>> sets,
            Map<Variable, NamedCall> calls)
            implements Unary {
        /** An aggregate function's name, with any parameters, and its arguments, which are variables or constants. */
        public record NamedCall(String function, List<Term> arguments) {}

        public Aggregate(Relation input, List<Assignment> keys, List<Assignment> aggregates, List<List<Term>> sets) {
            this(input, keys, aggregates, sets, Map.of());
        }

        public Aggregate(Relation input, List<Assignment> keys, List<Assignment> aggregates) {
            this(input, keys, aggregates, List.of());
        }

        @Override
        public List<Assignment> assignments() {
            return Stream.concat(keys.stream(), aggregates.stream()).toList();
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Aggregate(
                    children.apply(input),
                    Assignment.map(keys, terms),
                    Assignment.map(aggregates, terms),
                    sets.stream().map(set -> set.stream().map(terms).toList()).toList(),
                    calls);
        }
    }

    record Distinct(Relation input) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Distinct(children.apply(input));
        }
    }

    /** Keeps the first row of each group, in the given order. */
    record FirstOfGroup(Relation input, List<Term> keys, List<SortKey> order) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new FirstOfGroup(
                    children.apply(input), keys.stream().map(terms).toList(), SortKey.map(order, terms));
        }
    }

    /** LIMIT BY: keeps the rows of each group from an offset up to an end, in the given order. */
    record LimitBy(Relation input, List<Term> keys, List<SortKey> order, long offset, long end) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new LimitBy(
                    children.apply(input), keys.stream().map(terms).toList(), SortKey.map(order, terms), offset, end);
        }
    }

    record Sort(Relation input, List<SortKey> keys) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Sort(children.apply(input), SortKey.map(keys, terms));
        }
    }

    record Limit(Relation input, long offset, OptionalLong count) implements Unary {
        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Limit(children.apply(input), offset, count);
        }
    }

    /** UNION ALL. Columns are matched by position, and have the variables of the first branch. */
    record UnionAll(List<Project> branches) implements Relation {
        @Override
        public List<Relation> children() {
            return List.copyOf(branches);
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new UnionAll(
                    branches.stream().map(children).map(Project.class::cast).toList());
        }
    }

    /** INTERSECT if it keeps the shared rows, and otherwise EXCEPT. Columns are matched by position. */
    record IntersectOrExcept(Project left, Project right, boolean keepsShared, boolean distinct) implements Relation {
        @Override
        public List<Relation> children() {
            return List.of(left, right);
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new IntersectOrExcept(
                    (Project) children.apply(left), (Project) children.apply(right), keepsShared, distinct);
        }
    }

    /**
     * SEMI and ANTI keep the left rows that have a match or none, and have no right columns. The last two are ASOF and ASOF LEFT,
     * which match the row that comes closest in the condition's one inequality.
     */
    enum JoinType {
        INNER,
        LEFT,
        FULL,
        SEMI,
        ANTI,
        NEAREST,
        NEAREST_OR_NONE
    }

    /** Has the columns of both sides. Those of a side without a match are NULL, even if their types are not Nullable. */
    record Join(Relation left, Relation right, JoinType type, Term condition) implements Relation {
        @Override
        public List<Relation> children() {
            return List.of(left, right);
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Join(children.apply(left), children.apply(right), type, terms.apply(condition));
        }
    }

    /** A materialized common table expression: computes the rows once, for a body that reads them several times. */
    record Reuse(Reused name, Relation rows, Relation body) implements Relation {
        @Override
        public List<Relation> children() {
            return List.of(rows, body);
        }

        @Override
        public Relation map(UnaryOperator<Relation> children, UnaryOperator<Term> terms) {
            return new Reuse(name, children.apply(rows), children.apply(body));
        }
    }

    /** Reads the rows of the enclosing {@link Reuse} that has this name. */
    record Reused(long id) implements Relation {}
}
