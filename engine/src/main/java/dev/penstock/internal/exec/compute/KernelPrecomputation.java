package dev.penstock.internal.exec.compute;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.exec.compute.ColumnExpression.Batch;
import dev.penstock.internal.exec.compute.ColumnExpression.Input;
import dev.penstock.internal.sql.plan.KernelDeclinedException;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Relation.Window;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermTraits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Computes what it can of a plan over a block in Java, before DuckDB sees the plan, and adds the results to the block as
 * columns. That saves copying the arguments to DuckDB and back, and often leaves nothing for DuckDB to do.
 *
 * <p>The kernels then run for every row, even rows that a condition would have excluded. So a term that fails is left in
 * the plan, where it fails again only if its value is needed. So are all terms if their results grow too large.
 */
public final class KernelPrecomputation {
    /** After this many rows, the result columns are sized for the whole block. */
    private static final int SAMPLED_ROWS = 2048;

    /** A term's values under the term's own type, which says whether the column is Nullable. */
    private static final class Result {
        private final ColumnExpression expression;
        private final Variable variable;
        private final Column column;

        Result(ColumnExpression expression, Type type) {
            this.expression = expression;
            this.variable = Variable.fresh(type);
            this.column =
                    expression instanceof Input input ? NullableColumn.asType(type, input.column()) : Column.of(type);
        }
    }

    private final BlockScan scan;
    /** The steps above the scan that still see the block's rows, from the lowest up. */
    private final List<Relation> steps;

    private final IdentityHashMap<Term, Result> results = new IdentityHashMap<>();
    private final List<Result> distinctResults = new ArrayList<>();

    private KernelPrecomputation(BlockScan scan, List<Relation> steps) {
        this.scan = scan;
        this.steps = steps;
    }

    public static Plan apply(Plan plan) {
        List<Relation> steps = new ArrayList<>();
        Relation node = plan.relation();
        while (node instanceof Filter
                || node instanceof Extend
                || node instanceof Window
                || node instanceof RowPosition
                || node instanceof Unnest
                || node instanceof Project
                || node instanceof Sort
                || (node instanceof Aggregate aggregate && aggregate.sets().isEmpty())) {
            if (node instanceof Aggregate) {
                steps.clear();
            }
            steps.add(0, node);
            node = node.children().get(0);
        }
        if (!(node instanceof BlockScan scan) || scan.block().rowCount() == 0) {
            return plan;
        }
        KernelPrecomputation precomputation = new KernelPrecomputation(scan, untilReassignment(scan, steps));
        precomputation.findTerms();
        return precomputation.compute() ? new Plan(precomputation.rewrite(plan.relation()), plan.outputs()) : plan;
    }

    /** Some plans give a variable a new value. A term then means one thing below that step, and another above it. */
    private static List<Relation> untilReassignment(BlockScan scan, List<Relation> steps) {
        Set<Long> assigned =
                new HashSet<>(TermTraits.of(scan.variables(), false).variables());
        for (int i = 0; i < steps.size(); i++) {
            for (Assignment assignment : steps.get(i).assignments()) {
                long id = assignment.variable().id();
                if (!assigned.add(id) && !(assignment.term() instanceof Variable source && source.id() == id)) {
                    return steps.subList(0, i);
                }
            }
        }
        return steps;
    }

    private void findTerms() {
        Map<Long, ColumnExpression> variables = new HashMap<>();
        for (int i = 0; i < scan.variables().size(); i++) {
            Variable variable = scan.variables().get(i);
            variables.put(variable.id(), new Input(variable.type(), scan.block().column(i)));
        }
        ExpressionCompiler compiler = new ExpressionCompiler(variables);
        Set<Term> visited = Sets.newIdentityHashSet();
        for (Relation step : steps) {
            compiler.forgetCalls();
            if (step instanceof Extend || step instanceof Project) {
                for (Assignment assignment : step.assignments()) {
                    visit(assignment.term(), compiler, visited);
                    compiler.compile(assignment.term())
                            .ifPresent(
                                    value -> variables.put(assignment.variable().id(), value));
                }
            } else if (!(step instanceof Sort)) {
                Relation unused = step.map(child -> child, term -> {
                    visit(term, compiler, visited);
                    return term;
                });
            }
        }
    }

    /** Finds the largest terms that Java can compute. */
    private void visit(Term term, ExpressionCompiler compiler, Set<Term> visited) {
        if (!visited.add(term)
                || term instanceof Variable
                || term.traits().isConstant()
                || term.traits().hasSubquery()) {
            return;
        }
        ColumnExpression expression =
                term instanceof Argument ? null : compiler.compile(term).orElse(null);
        if (expression != null && (Types.storesNulls(term.type()) || !expression.readsNulls())) {
            results.put(term, resultOf(expression, term.type()));
            return;
        }
        for (Term child : term.children()) {
            // A kernel that SQL calls directly is as a rule the slow way for rare values, which few rows take.
            if (term instanceof Template && child instanceof KernelCall) {
                child.children().forEach(operand -> visit(operand, compiler, visited));
            } else {
                visit(child, compiler, visited);
            }
        }
    }

    private Result resultOf(ColumnExpression expression, Type type) {
        for (Result result : distinctResults) {
            if (result.expression == expression && result.variable.type().equals(type)) {
                return result;
            }
        }
        Result result = new Result(expression, type);
        distinctResults.add(result);
        return result;
    }

    /** Returns whether any result has been computed. */
    private boolean compute() {
        int rowCount = scan.block().rowCount();
        List<Result> pending = new ArrayList<>(distinctResults);
        pending.removeIf(result -> result.expression instanceof Input);
        KernelBatchSize batchSize = new KernelBatchSize();
        for (int from = 0; from < rowCount && !pending.isEmpty(); ) {
            int to = Math.min(rowCount, from + batchSize.rows());
            Batch batch = new Batch(from, to);
            pending.removeIf(result -> !append(result, batch));
            batchSize.observe(to - from, batch.sizeBytes());
            long bytes = pending.stream()
                    .mapToLong(result -> result.column.sizeBytes())
                    .sum();
            if ((to < SAMPLED_ROWS ? bytes : bytes / to * rowCount) > MemoryBudget.PRECOMPUTED_COLUMNS.bytes()) {
                return false;
            }
            if (from < SAMPLED_ROWS && to >= SAMPLED_ROWS) {
                pending.forEach(result -> result.column.expectGrowth((double) rowCount / to));
            }
            from = to;
        }
        distinctResults.removeIf(result -> result.column.size() < rowCount);
        results.values().removeIf(result -> result.column.size() < rowCount);
        return !results.isEmpty();
    }

    /** Returns false if the term must be left to DuckDB. */
    private static boolean append(Result result, Batch batch) {
        try {
            Column values = NullableColumn.asType(result.variable.type(), batch.valuesOf(result.expression));
            result.column.addAll(values, 0, values.size());
            return true;
        } catch (DataException | KernelDeclinedException e) {
            return false;
        }
    }

    private Relation rewrite(Relation node) {
        if (node instanceof BlockScan) {
            List<Column> columns = new ArrayList<>(scan.block().columns());
            List<Variable> variables = new ArrayList<>(scan.variables());
            for (Result result : distinctResults) {
                columns.add(result.column);
                variables.add(result.variable);
            }
            return new BlockScan(new Block(columns, scan.block().rowCount()), variables);
        }
        if (steps.stream().noneMatch(step -> step == node)) {
            return node.mapChildren(this::rewrite);
        }
        IdentityHashMap<Term, Term> replaced = new IdentityHashMap<>();
        Relation rewritten = node.map(this::rewrite, term -> replace(term, replaced));
        if (!(rewritten instanceof Project project) || node == Iterables.getLast(steps)) {
            return rewritten;
        }
        // The steps above a projection see only what it passes on.
        List<Assignment> assignments = new ArrayList<>(project.assignments());
        distinctResults.forEach(result -> assignments.add(new Assignment(result.variable, result.variable)));
        return new Project(project.input(), assignments);
    }

    private Term replace(Term term, IdentityHashMap<Term, Term> replaced) {
        Term replacement = replaced.get(term);
        if (replacement == null) {
            Result result = results.get(term);
            replacement = result != null
                    ? result.variable
                    : term.traits().hasSubquery() ? term : term.mapChildren(child -> replace(child, replaced));
            replaced.put(term, replacement);
        }
        return replacement;
    }
}
