package dev.penstock.internal.table.merge;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.base.file.PinnedFiles;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.exec.sort.SortedRunReader;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.parquet.LegacyPageRepair;
import dev.penstock.internal.parts.parquet.ParquetReader;
import dev.penstock.internal.parts.parquet.ParquetWriter;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.input.BlockInput;
import dev.penstock.internal.table.input.SequencedInput;
import dev.penstock.internal.table.query.PlanCache;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.scan.CollapsedInput;
import dev.penstock.internal.table.scan.PartsInput;
import dev.penstock.internal.table.write.PartSortPlanner;
import dev.penstock.internal.table.write.PartWriter;
import dev.penstock.spi.PartId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes the rows of some neighbouring parts as one file. Large inputs are read side by side and pass through memory a
 * range of keys at a time. Small ones, and those that do not allow that, are sorted by DuckDB, which spills if it must.
 */
public final class MergeWriter {
    private static final long STREAMED_ROWS = 250_000;
    private static final long STREAMED_BYTES = 16L << 20;

    /** Each open input holds a page or two. More are merged in several passes. */
    private static final int MOST_OPEN_INPUTS =
            (int) Math.max(4, Math.min(64, MemoryBudget.MERGE_PAGES.bytes() / ParquetWriter.PAGE_BYTES));

    private final MergeTree tree;
    private final QueryContext context;
    private final PartSortPlanner order;
    private final PartWriter writer;
    private final boolean expires;

    public MergeWriter(MergeTree tree, boolean expires, QueryContext context) {
        this.tree = tree;
        this.context = context;
        this.expires = expires;
        this.order = new PartSortPlanner(tree, new PlanCache(), context);
        this.writer = new PartWriter(tree, context);
    }

    long rowsWritten() {
        return writer.rowsWritten();
    }

    public NewPart write(List<Part> inputs, MergeOptions options) {
        List<PartId> copies = new ArrayList<>();
        try (PinnedFiles pins = new PinnedFiles()) {
            inputs.forEach(part -> pins.add(context.parts().open(part)));
            pins.await(context.executor()::requireNotCancelled);
            writer.madeFrom(inputs);
            return merged(inputs.stream().map(part -> readable(part, copies)).toList(), options);
        } finally {
            copies.forEach(context.parts()::delete);
        }
    }

    /** The part, or a repaired copy of it that is never committed. */
    private Part readable(Part part, List<PartId> copies) {
        Path path = pinnedPath(part);
        if (!LegacyPageRepair.isNeeded(path)) {
            return part;
        }
        PartStore files = context.parts();
        PartId id = new PartId(part.table(), UUID.randomUUID());
        copies.add(id);
        LegacyPageRepair.copy(path, files.create(id));
        return NewPart.copyOf(part, id, files.measure(id))
                .asPart(part.firstBlock(), part.lastBlock(), part.level(), context.now());
    }

    /** It stays valid, since the inputs are pinned for the whole merge, and the merge's own files are local. */
    private Path pinnedPath(Part part) {
        try (PinnedFile file = context.parts().open(part)) {
            return file.path();
        }
    }

    private NewPart merged(List<Part> inputs, MergeOptions options) {
        boolean large =
                inputs.stream().mapToLong(Part::rowCount).sum() >= STREAMED_ROWS || sizeBytes(inputs) >= STREAMED_BYTES;
        // A group of a TTL may span several ranges of keys, and its SET may change the key.
        boolean rollsUp = expires && new TtlRules(tree, context).rollsUp(inputs);
        if (large && !options.removesRows() && !rollsUp && order.hasSortKeys()) {
            try {
                return inPasses(inputs);
            } catch (SortedRunReader.CannotMergeException e) {
                LoggerFactory.getLogger(MergeWriter.class)
                        .debug("A merge in {} sorts its rows anew", tree.table().name());
            }
        }
        return writer.write(
                inputs.get(0).partition(),
                output -> output.add(atOnce(new PartsInput(tree.table(), inputs, context), options, rollsUp)));
    }

    private Plan atOnce(SequencedInput stored, MergeOptions options, boolean rollsUp) {
        if (!options.removesRows() && !expires) {
            return order.of(stored, true);
        }
        Variable sequence = stored.sequence();
        PartRows rows = PartRows.of(
                tree.table(),
                tree.collapseRule().isEmpty() ? stored : new CollapsedInput(tree, stored, context),
                sequence,
                List.of());
        rows = options.cleansUp() ? visible(rows) : rows;
        rows = options.distinctBy() == null ? rows : rows.distinct(options.distinctBy());
        return order.of(expires ? new TtlRules(tree, context).apply(rows) : rows, rollsUp);
    }

    private PartRows visible(PartRows rows) {
        return tree.collapseRule()
                .flatMap(rule -> rule.visibility(
                        new CollapseRule.Rows(rows.relation(), rows.variables(), List.of(), rows.sequence())))
                .map(rows::only)
                .orElse(rows);
    }

    /** The files of all passes but the last are never committed. */
    private NewPart inPasses(List<Part> inputs) {
        List<Part> runs = new ArrayList<>(inputs);
        List<NewPart> interim = new ArrayList<>();
        try {
            while (runs.size() > MOST_OPEN_INPUTS) {
                int count = Math.min(MOST_OPEN_INPUTS, runs.size() - MOST_OPEN_INPUTS + 1);
                List<Part> smallest = IntStream.rangeClosed(0, runs.size() - count)
                        .mapToObj(first -> runs.subList(first, first + count))
                        .min(Comparator.comparingLong(MergeWriter::sizeBytes))
                        .orElseThrow();
                NewPart file = stream(smallest, (range, output) -> output.sortAndAdd(range, false));
                interim.add(file);
                smallest.clear();
                smallest.add(file.asPart(0, 0, 0, context.now()));
            }
            return stream(runs, this::addLast);
        } finally {
            interim.forEach(file -> context.parts().delete(file.id()));
        }
    }

    private NewPart stream(List<Part> runs, BiConsumer<Block, PartWriter.Output> finish) {
        try (BlockSource ranges = new SortedRunReader(
                runs.stream().map(this::read).toList(),
                tree.table().storedFields(),
                order::sortKeys,
                tree.collapseRule().isPresent(),
                MemoryBudget.MERGE_RANGE.bytes())) {
            return writer.write(runs.get(0).partition(), output -> {
                Optional<Block> range = ranges.next();
                while (range.isPresent()) {
                    Block rows = range.get();
                    range = nextAfter(() -> finish.accept(rows, output), ranges);
                }
            });
        }
    }

    /** Does the work on one range while a worker, if there is one to spare, reads the next. */
    private Optional<Block> nextAfter(Runnable work, BlockSource ranges) {
        Optional<Workers.Task<Optional<Block>>> ahead =
                context.environment().spareWorkers().tryStart(MemoryBudget.MERGE_RANGE.bytes(), ranges::next);
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            ahead.ifPresent(Workers.Task::cancel);
            throw e;
        }
        return ahead.isPresent() ? ahead.get().join() : ranges.next();
    }

    /** Nothing is opened before the first block is asked for, so a feed that is never returned needs no closing. */
    private BlockSource read(Part part) {
        Optional<BlockSource> direct =
                part.schemaVersion() == tree.table().schemas().version()
                        ? ParquetReader.of(pinnedPath(part), tree.table().storedFields())
                        : Optional.empty();
        return direct.isPresent() ? direct.get() : query(part);
    }

    private BlockSource query(Part part) {
        Plan plan = order.asStored(new PartsInput(tree.table(), List.of(part), context));
        return new BlockSource() {
            private @Nullable ResultCursor cursor;

            @Override
            public Optional<Block> next() {
                cursor = cursor == null ? context.executor().open(plan) : cursor;
                return cursor.next(1);
            }

            @Override
            public void close() {
                if (cursor != null) {
                    cursor.close();
                }
            }
        };
    }

    private void addLast(Block range, PartWriter.Output output) {
        if (!expires) {
            output.sortAndAdd(range, true);
            return;
        }
        BlockInput input = BlockInput.of(tree.table(), order.collapsed(range));
        output.add(order.bySequence(
                new TtlRules(tree, context).apply(PartRows.of(tree.table(), input, input.sequence(), List.of()))));
    }

    private static long sizeBytes(List<Part> parts) {
        return parts.stream().mapToLong(Part::sizeBytes).sum();
    }
}
