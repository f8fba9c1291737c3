package dev.penstock.internal.table.write;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.exec.sort.SortKeys;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.input.SequencedInput;
import dev.penstock.internal.table.query.PlanCache;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.scan.CollapsedInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plans a table's stored columns in the order of its key, with or without its engine's rule applied. */
public record PartSortPlanner(MergeTree tree, PlanCache plans, QueryContext context) {
    /** Whether the key is of types that are sorted in Java, which is several times faster. */
    public boolean hasSortKeys() {
        return SortKeys.supports(
                types(key(tree.clause().sortingKey(), Block.ofRows(tree.table().storedFields(), List.of()))));
    }

    public SortKeys sortKeys(Block block) {
        return sortKeys(key(tree.clause().sortingKey(), block));
    }

    private SortKeys sortKeys(Plan key) {
        return SortKeys.of(context.executor().collect(key), types(key));
    }

    /** The rows that stay of a block of one partition, in their order. Nothing if it takes a plan to find them. */
    Optional<int[]> pick(Block block, boolean collapses) {
        Optional<CollapseRule> rule = tree.collapseRule().filter(unused -> collapses);
        Plan key = key(tree.clause().sortingKey(), block);
        if (!SortKeys.supports(types(key))
                || !rule.map(CollapseRule::onlyPicksRows).orElse(true)) {
            return Optional.empty();
        }
        SortKeys keys = sortKeys(key);
        int[] order = keys.order();
        return Optional.of(
                rule.isEmpty()
                        ? order
                        : new CollapsedRowPicker(tree.table(), rule.get(), context).survivors(block, keys, order));
    }

    /** A block of one partition, sorted and collapsed. */
    public Block collapsed(Block block) {
        return pick(block, true)
                .map(block::take)
                .orElseGet(() -> context.executor().collect(of(BlockInput.of(tree.table(), block), true)));
    }

    /** A rule tells a later row by its place in the file, so rows with equal keys keep their order until it runs. */
    public Plan of(SequencedInput rows, boolean collapses) {
        boolean hasRule = tree.collapseRule().isPresent();
        TableInput kept = hasRule && collapses ? new CollapsedInput(tree, rows, context) : rows;
        List<Term> key = new ArrayList<>(Analyzer.expressions(tree.clause().sortingKey(), rows, context));
        if (hasRule) {
            key.add(rows.sequence());
        }
        return sorted(kept, key);
    }

    /** For rows that come in the order of the key already. */
    public Plan bySequence(SequencedInput rows) {
        return sorted(rows, List.of(rows.sequence()));
    }

    /** For the rows of one part. */
    public Plan asStored(TableInput rows) {
        return sorted(rows, List.of());
    }

    private Plan sorted(TableInput rows, List<Term> key) {
        List<Plan.Output> outputs = tree.table().storedFields().stream()
                .map(field -> new Plan.Output(field.name(), rows.variable(field.name())))
                .toList();
        return new Plan(
                new Relation.Sort(
                        rows.relation(),
                        key.stream().map(Relation.SortKey::ascending).toList()),
                outputs);
    }

    Plan key(List<Expression> expressions, Block block) {
        return plans.get(expressions, () -> BlockInput.of(tree.table(), block), context, (newRows, dependencies) -> {
            TableInput rows = newRows.get();
            List<Term> terms = Analyzer.expressions(expressions, rows, dependencies.watch(context));
            return Plan.of(rows.relation(), terms);
        });
    }

    static List<Type> types(Plan plan) {
        return plan.variables().stream().map(Variable::type).toList();
    }
}
