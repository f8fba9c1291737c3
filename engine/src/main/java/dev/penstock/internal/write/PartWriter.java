package dev.penstock.internal.write;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.disk.PartId;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Sort;
import dev.penstock.internal.plan.Relation.SortKey;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.read.BlockInput;
import dev.penstock.internal.read.CollapsedInput;
import dev.penstock.internal.read.PartBounds;
import dev.penstock.internal.read.QueryContext;
import dev.penstock.internal.read.SequencedInput;
import dev.penstock.internal.replica.PartFile;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.sort.RowSorter;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.Type;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes rows of one table as sorted Parquet files, for inserts and for merges. */
public final class PartWriter {
    private final MergeTree tree;
    private final QueryContext context;

    public PartWriter(MergeTree tree, QueryContext context) {
        this.tree = tree;
        this.context = context;
    }

    /** Fails as {@link #write(Block, Consumer)} would on a bad row, and writes nothing. */
    void rehearse(Block block) {
        checkRule(block);
        context.node().executor().collect(key(tree.clause().partitionKey(), block));
        context.node().executor().collect(key(tree.clause().sortingKey(), block));
    }

    private void checkRule(Block block) {
        List<String> names =
                tree.table().storedFields().stream().map(Field::name).toList();
        tree.collapseRule().ifPresent(rule -> rule.check(name -> block.column(names.indexOf(name))));
    }

    /** Hands over a file for each partition that a block of the table's stored columns touches. */
    void write(Block block, Consumer<PartFile> files) {
        checkRule(block);
        Plan partitionKey = key(tree.clause().partitionKey(), block);
        Partitions.split(context.node().executor().collect(partitionKey), types(partitionKey))
                .forEach((partition, rows) ->
                        files.accept(write(rows.length == block.rowCount() ? block : block.take(rows), partition)));
    }

    private PartFile write(Block block, Part.Partition partition) {
        if (tree.collapseRule().isPresent() && context.settings().get(QuerySettings.OPTIMIZE_ON_INSERT)) {
            return collapseAndWrite(BlockInput.of(tree.table(), block), partition);
        }
        Plan key = key(tree.clause().sortingKey(), block);
        Optional<int[]> order = RowSorter.order(context.node().executor().collect(key), types(key));
        SequencedInput rows = BlockInput.of(tree.table(), order.map(block::take).orElse(block));
        return write(rows, order.isPresent() ? List.of() : stableKey(rows), partition);
    }

    /** The rows are all of the one partition. */
    public PartFile collapseAndWrite(SequencedInput rows, Part.Partition partition) {
        if (tree.collapseRule().isEmpty()) {
            return write(rows, sortingKey(rows), partition);
        }
        return write(CollapsedInput.forPart(tree, rows, context), stableKey(rows), partition);
    }

    /** Writes rows of one partition as they are, without collapsing them. */
    public PartFile rewrite(SequencedInput rows, Part.Partition partition) {
        return write(rows, stableKey(rows), partition);
    }

    /** A rule tells a later row by its place in the file, so rows with equal keys keep their order until it runs. */
    private List<Term> stableKey(SequencedInput rows) {
        return tree.collapseRule().isEmpty()
                ? sortingKey(rows)
                : Stream.concat(sortingKey(rows).stream(), Stream.of(rows.sequence()))
                        .toList();
    }

    private List<Term> sortingKey(Input rows) {
        return Analyzer.expressions(tree.clause().sortingKey(), rows, context);
    }

    private PartFile write(Input rows, List<Term> order, Part.Partition partition) {
        List<Plan.Output> outputs = tree.table().storedFields().stream()
                .map(field -> new Plan.Output(field.name(), rows.variable(field.name())))
                .toList();
        Relation sorted =
                new Sort(rows.relation(), order.stream().map(SortKey::ascending).toList());
        PartFiles files = context.node().files();
        PartId id = new PartId(tree.table().id(), UUID.randomUUID());
        Path path = files.prepare(id);
        try {
            long rowCount = context.node().executor().write(new Plan(sorted, outputs), path);
            return new PartFile(
                    id,
                    tree.table().schemas().version(),
                    partition,
                    rowCount,
                    files.measure(id),
                    PartBounds.measure(tree, path, context.node().executor()));
        } catch (RuntimeException e) {
            files.delete(id);
            throw e;
        }
    }

    private Plan key(List<Expression> expressions, Block block) {
        Input rows = BlockInput.of(tree.table(), block);
        List<Term> terms = Analyzer.expressions(expressions, rows, context);
        return Plan.of(rows.relation(), terms);
    }

    private static List<Type> types(Plan plan) {
        return plan.variables().stream().map(Variable::type).toList();
    }
}
