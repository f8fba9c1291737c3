package dev.penstock.internal.duckdb;

import static dev.penstock.internal.type.FloatType.FLOAT64;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.Defaults;
import dev.penstock.internal.column.NullableColumn;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.plan.Kernel;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Aggregate;
import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Relation.BlockScan;
import dev.penstock.internal.plan.Relation.Extend;
import dev.penstock.internal.plan.Relation.Filter;
import dev.penstock.internal.plan.Relation.Project;
import dev.penstock.internal.plan.Relation.Sort;
import dev.penstock.internal.plan.Relation.Unnest;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Argument;
import dev.penstock.internal.plan.Term.Call;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.KernelCall;
import dev.penstock.internal.plan.Term.Template;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.plan.Traits;
import dev.penstock.internal.setting.MemoryBudget;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.DateTimeType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes the kernels that read a block's strings before DuckDB sees the plan, which spares each value its way there
 * and back. They run for every row, even one that a condition would keep from them, so if any fails, or their results
 * grow too large, none is taken out.
 */
final class Precomputation {
    /** The size of the results is foreseen from so many. */
    private static final int SAMPLED_ROWS = 4096;

    private static final int ROWS_BETWEEN_MEASURES = 64;

    private final Map<Long, Column> scanned = new HashMap<>();
    private final IdentityHashMap<Term, Term> rewritten = new IdentityHashMap<>();
    /** In the order in which they can be computed. One may read the result of another. */
    private final Map<Variable, KernelCall> calls = new LinkedHashMap<>();

    private Precomputation() {}

    static Plan apply(Plan plan) {
        try {
            return new Plan(new Precomputation().rewrite(plan.relation()), plan.outputs());
        } catch (DataException e) {
            return plan;
        }
    }

    /** Only the steps up to the first that drops columns can read the block's. */
    private Relation rewrite(Relation relation) {
        Deque<Relation> steps = new ArrayDeque<>();
        Relation bottom = relation;
        while (bottom instanceof Filter
                || bottom instanceof Extend
                || bottom instanceof Unnest
                || bottom instanceof Project
                || bottom instanceof Sort
                || (bottom instanceof Aggregate aggregate && aggregate.sets().isEmpty())) {
            steps.push(bottom);
            bottom = bottom.inputs().get(0);
        }
        if (!(bottom instanceof BlockScan scan)) {
            return relation;
        }
        for (int i = 0; i < scan.variables().size(); i++) {
            scanned.put(scan.variables().get(i).id(), scan.block().column(i));
        }
        List<UnaryOperator<Relation>> rebuilt = new ArrayList<>();
        boolean seesBlock = true;
        for (Relation step : steps) {
            rebuilt.add(rebuild(
                    step, seesBlock ? term -> term.traits().hasSubquery() ? term : rewrite(term) : term -> term));
            seesBlock &= !(step instanceof Project || step instanceof Aggregate);
        }
        if (calls.isEmpty()) {
            return relation;
        }
        Relation result = extended(scan);
        if (result == null) {
            return relation;
        }
        for (UnaryOperator<Relation> step : rebuilt) {
            result = step.apply(result);
        }
        return result;
    }

    private static UnaryOperator<Relation> rebuild(Relation step, UnaryOperator<Term> change) {
        UnaryOperator<List<Assignment>> all = assignments -> assignments.stream()
                .map(each -> new Assignment(each.variable(), change.apply(each.term())))
                .toList();
        if (step instanceof Filter filter) {
            Term condition = change.apply(filter.condition());
            return input -> new Filter(input, condition);
        }
        if (step instanceof Aggregate aggregate) {
            List<Assignment> keys = all.apply(aggregate.keys());
            List<Assignment> aggregates = all.apply(aggregate.aggregates());
            return input -> new Aggregate(input, keys, aggregates);
        }
        if (step instanceof Sort sort) {
            return input -> new Sort(input, sort.keys());
        }
        if (step instanceof Unnest unnest) {
            List<Assignment> arrays = all.apply(unnest.arrays());
            return input -> new Unnest(input, arrays);
        }
        List<Assignment> assignments =
                all.apply(step instanceof Extend extend ? extend.assignments() : ((Project) step).assignments());
        return input -> step instanceof Extend ? new Extend(input, assignments) : new Project(input, assignments);
    }

    /** A term that occurs twice is rewritten once, so an argument stays the one that its call's body names. */
    private Term rewrite(Term term) {
        Term known = rewritten.get(term);
        if (known == null) {
            known = rewriteAnew(term);
            rewritten.put(term, known);
        }
        return known;
    }

    private Term rewriteAnew(Term term) {
        if (term instanceof Argument argument) {
            return new Argument(argument.type(), rewrite(argument.source()));
        }
        if (term instanceof Term.Lambda lambda) {
            return new Term.Lambda(lambda.parameters(), rewrite(lambda.body()));
        }
        if (term instanceof Template template) {
            return new Template(template.type(), template.form(), template.sql(), rewrite(template.operands()));
        }
        if (term instanceof KernelCall call) {
            return new KernelCall(call.type(), call.kernel(), rewrite(call.operands()));
        }
        if (!(term instanceof Call call)) {
            return term;
        }
        List<Term> arguments = rewrite(call.arguments());
        Term plain = call.body() instanceof Template template && template.form() == Template.Form.SHORTCUT
                ? Iterables.getLast(template.operands())
                : call.body();
        if (plain instanceof KernelCall
                && rewrite(plain) instanceof KernelCall body
                && isHeldExactly(call.type())
                && !call.traits().isConstant()
                && body.operands().stream().allMatch(this::isAtHand)
                && (call.type().isNullable() || body.operands().stream().noneMatch(this::mayBeNull))) {
            Variable result = Variable.fresh(call.type());
            calls.put(result, body);
            return result;
        }
        Term body = rewrite(call.body());
        if (body instanceof Variable result
                && calls.containsKey(result)
                && result.type().equals(call.type())) {
            return result;
        }
        return new Call(
                call.name(),
                call.type(),
                arguments,
                body,
                Traits.of(Stream.concat(Stream.of(body), arguments.stream()).toList(), false));
    }

    private List<Term> rewrite(List<Term> terms) {
        return terms.stream().map(this::rewrite).toList();
    }

    private boolean isAtHand(Term operand) {
        return operand instanceof Constant
                || (source(operand) instanceof Variable variable
                        && variable.type().bare() == SimpleType.STRING
                        && (scanned.containsKey(variable.id()) || calls.containsKey(variable)));
    }

    private boolean mayBeNull(Term operand) {
        return source(operand) instanceof Variable variable
                && (variable.type().isNullable() || scanned.get(variable.id()) instanceof NullableColumn);
    }

    private static Term source(Term operand) {
        return operand instanceof Argument argument ? source(argument.source()) : operand;
    }

    /** Whether DuckDB would hand a kernel's result on unchanged. */
    private static boolean isHeldExactly(Type type) {
        Type bare = type.bare();
        if (bare instanceof TupleType tuple) {
            return tuple.elements().stream().allMatch(Precomputation::isHeldExactly);
        }
        if (bare.isContainer()) {
            return isHeldExactly(bare instanceof MapType map ? map.entries() : ((ArrayType) bare).element());
        }
        return bare instanceof IntegerType
                || bare == SimpleType.STRING
                || bare == FLOAT64
                || bare instanceof DateTimeType;
    }

    /** Row by row, with one copy of each string, so that calls on one document follow each other. */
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
                    Defaults.of(result.type())));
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
