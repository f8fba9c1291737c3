package dev.penstock.internal.exec.duckdb;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.sql.plan.Terms.source;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Relation.Window;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermRewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes kernel calls on a block's strings in Java, before DuckDB sees the plan, and adds their results to the block as
 * columns. That saves copying each string to DuckDB and back. The kernels then run for every row, even rows that a
 * condition would have excluded. So if one fails, or the results grow too large, the plan is left unchanged.
 */
final class KernelPrecomputation {
    /** After this many rows, the result columns are sized for the whole block. */
    private static final int SAMPLED_ROWS = 4096;

    private static final int ROWS_BETWEEN_MEASURES = 64;

    private final Map<Long, Column> scanned = new HashMap<>();
    private final TermRewriter terms = new TermRewriter(this::extract);
    /** In the order in which they can be computed. One may read the result of another. */
    private final Map<Variable, KernelCall> calls = new LinkedHashMap<>();

    private KernelPrecomputation() {}

    static Plan apply(Plan plan) {
        try {
            return new Plan(new KernelPrecomputation().rewrite(plan.relation()), plan.outputs());
        } catch (DataException e) {
            return plan;
        }
    }

    private Relation rewrite(Relation relation) {
        Relation bottom = relation;
        while (bottom instanceof Filter
                || bottom instanceof Extend
                || bottom instanceof Window
                || bottom instanceof RowPosition
                || bottom instanceof Unnest
                || bottom instanceof Project
                || bottom instanceof Sort
                || (bottom instanceof Aggregate aggregate && aggregate.sets().isEmpty())) {
            bottom = bottom.children().get(0);
        }
        if (!(bottom instanceof BlockScan scan)) {
            return relation;
        }
        for (int i = 0; i < scan.variables().size(); i++) {
            scanned.put(scan.variables().get(i).id(), scan.block().column(i));
        }
        Relation rewritten = relation.rewrite(node -> seesBlock(node) && !(node instanceof Sort)
                ? node.map(child -> child, term -> term.traits().hasSubquery() ? term : terms.rewrite(term))
                : node);
        BlockScan extended = calls.isEmpty() ? null : extended(scan);
        return extended == null ? relation : rewritten.rewrite(node -> node instanceof BlockScan ? extended : node);
    }

    /** Whether the block's columns reach the node. A projection or an aggregation below it would drop them. */
    private static boolean seesBlock(Relation node) {
        return node.children().stream()
                .allMatch(child -> !(child instanceof Project || child instanceof Aggregate) && seesBlock(child));
    }

    /** Replaces a call that can be computed from the block with a variable for its result. */
    private Term extract(Term term) {
        if (!(term instanceof Call call)) {
            return term;
        }
        Term plain = call.body() instanceof Template template && template.form() == Template.Form.SHORTCUT
                ? Iterables.getLast(template.operands())
                : call.body();
        if (plain instanceof KernelCall body
                && survivesDuckDb(call.type())
                && !call.traits().isConstant()
                && body.operands().stream().allMatch(this::isInBlock)
                && (call.type().isNullable() || body.operands().stream().noneMatch(this::mayBeNull))) {
            Variable result = Variable.fresh(call.type());
            calls.put(result, body);
            return result;
        }
        return call.body() instanceof Variable result
                        && calls.containsKey(result)
                        && result.type().equals(call.type())
                ? result
                : call;
    }

    private boolean isInBlock(Term operand) {
        return operand instanceof Constant
                || (source(operand) instanceof Variable variable
                        && variable.type().bare() == SimpleType.STRING
                        && (scanned.containsKey(variable.id()) || calls.containsKey(variable)));
    }

    private boolean mayBeNull(Term operand) {
        return source(operand) instanceof Variable variable
                && (variable.type().isNullable() || scanned.get(variable.id()) instanceof NullableColumn);
    }

    /** Whether a value of the type passes through DuckDB unchanged, so that bypassing DuckDB gives the same result. */
    private static boolean survivesDuckDb(Type type) {
        Type bare = type.bare();
        if (bare instanceof TupleType tuple) {
            return tuple.elements().stream().allMatch(KernelPrecomputation::survivesDuckDb);
        }
        if (bare.isContainer()) {
            return survivesDuckDb(bare instanceof MapType map ? map.entries() : ((ArrayType) bare).element());
        }
        return bare instanceof IntegerType
                || bare == SimpleType.STRING
                || bare == FLOAT64
                || bare instanceof DateTimeType;
    }

    /**
     * The block with the results added, or null if they are too large. It works row by row, and reads each string once, so that
     * consecutive calls on one JSON document can share its parsed form.
     */
    private @Nullable BlockScan extended(BlockScan scan) {
        Map<Long, Cell> cells = new HashMap<>();
        List<Computation> computations = new ArrayList<>();
        calls.forEach((result, call) -> {
            Column results = Column.of(result.type());
            scanned.put(result.id(), results);
            computations.add(new Computation(
                    call.kernel(),
                    call.operands().stream()
                            .map(operand -> cell(operand, cells))
                            .toArray(Cell[]::new),
                    new Object[call.operands().size()],
                    results,
                    DefaultValues.of(result.type())));
        });
        for (int row = 0; row < scan.block().rowCount(); row++) {
            for (Computation computation : computations) {
                computation.run(row);
            }
            if ((row + 1) % ROWS_BETWEEN_MEASURES == 0
                    && sizeBytes(computations) / (row + 1) * scan.block().rowCount()
                            > MemoryBudget.PRECOMPUTED_COLUMNS.bytes()) {
                return null;
            }
            if (row + 1 == SAMPLED_ROWS) {
                computations.forEach(each ->
                        each.results().expectGrowth((double) scan.block().rowCount() / SAMPLED_ROWS));
            }
        }
        return new BlockScan(
                new Block(
                        Stream.concat(
                                        scan.block().columns().stream(),
                                        computations.stream().map(Computation::results))
                                .toList(),
                        scan.block().rowCount()),
                Stream.concat(scan.variables().stream(), calls.keySet().stream())
                        .toList());
    }

    private static long sizeBytes(List<Computation> computations) {
        long bytes = 0;
        for (Computation computation : computations) {
            bytes += computation.results().sizeBytes();
        }
        return bytes;
    }

    private Cell cell(Term operand, Map<Long, Cell> cells) {
        return operand instanceof Constant constant
                ? row -> constant.value()
                : cells.computeIfAbsent(
                        ((Variable) source(operand)).id(), id -> new ColumnCell(requireNonNull(scanned.get(id))));
    }

    private interface Cell {
        @Nullable
        Object get(int row);
    }

    private static final class ColumnCell implements Cell {
        private final Column column;
        private int row = -1;
        private @Nullable Object value;

        ColumnCell(Column column) {
            this.column = column;
        }

        @Override
        public @Nullable Object get(int wanted) {
            if (wanted != row) {
                row = wanted;
                value = column.get(row);
            }
            return value;
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Computation(
            Kernel kernel,
            Cell[] operands,
            Object[] arguments,
            Column results,
            @Nullable Object absent) {
        void run(int row) {
            for (int i = 0; i < operands.length; i++) {
                Object value = operands[i].get(row);
                if (value == null) {
                    results.append(absent);
                    return;
                }
                arguments[i] = value;
            }
            Object result = kernel.compute(arguments);
            results.append(result == null ? absent : result);
        }
    }
}
