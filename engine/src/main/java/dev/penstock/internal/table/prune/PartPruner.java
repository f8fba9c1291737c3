package dev.penstock.internal.table.prune;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.base.file.PinnedFiles;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.ReadReport.Kept;
import dev.penstock.internal.sql.plan.ReadReport.Step;
import dev.penstock.internal.sql.plan.RowExpression.Input;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.ScanCondition.Test;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.index.IndexSearch;
import dev.penstock.internal.table.index.TableIndex;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Prunes one scan in steps, the cheapest first: by the parts' entries in the store, by the statistics in their footers, and by each
 * skip index. A step uses all that the steps before it know, so that {@code a = 1 OR b = 2} is ruled out by two indexes together.
 */
public final class PartPruner {
    /** The parts that are kept, oldest first, and how they were chosen. */
    public record Result(List<RowGroups> kept, List<Step> steps) {}

    private final Table table;
    private final ScanCondition condition;
    private final QueryContext context;
    private final RangeConditionEvaluator ranges = new RangeConditionEvaluator();
    private final List<Step> steps = new ArrayList<>();
    private final List<IndexSearch> searches = new ArrayList<>();
    private final Supplier<PartValueRanges> entries;

    private PartPruner(Table table, ScanCondition condition, QueryContext context) {
        this.table = table;
        this.condition = condition;
        this.context = context;
        this.entries = com.google.common.base.Suppliers.memoize(
                () -> new PartValueRanges(context.storages().mergeTree(table).orElseThrow(), context));
    }

    public static Result prune(Table table, List<Part> parts, ScanCondition condition, QueryContext context) {
        PartPruner pruner = new PartPruner(table, condition, context);
        return new Result(
                condition.equals(ScanCondition.ALWAYS) ? pruner.open(parts) : pruner.prune(parts), pruner.steps);
    }

    private List<RowGroups> open(List<Part> parts) {
        Function<Part, PartSchema> schemas = PartSchema.byPart(table);
        try (PinnedFiles footers = new PinnedFiles()) {
            context.parts().prefetchFooters(parts, footers);
            footers.await(context.executor()::requireNotCancelled);
            return parts.stream()
                    .map(part -> RowGroups.of(part, schemas.apply(part), context.parts()))
                    .toList();
        }
    }

    private List<RowGroups> prune(List<Part> parts) {
        List<Part> possible =
                parts.stream().filter(part -> condition.mayHold(byEntry(part))).toList();
        steps.add(new Step("Partition and key bounds", new Kept(possible.size(), parts.size()), null));
        List<RowGroups> kept = step("Statistics", open(possible));
        for (TableIndex index : kept.isEmpty() ? List.<TableIndex>of() : TableIndex.allOf(table, context)) {
            IndexSearch search = search(index, condition, ranges);
            if (search.isUseful()
                    && (index.declaration().isEmpty() || context.settings().get(QuerySettings.USE_SKIP_INDEXES))) {
                searches.add(search);
                kept = step(title(index), kept);
            }
        }
        return kept;
    }

    static IndexSearch search(TableIndex index, ScanCondition condition, RangeConditionEvaluator ranges) {
        IndexSearch search = new IndexSearch(index);
        condition
                .tests()
                .forEach(test -> ranges.sources(test).stream()
                        .filter(source -> source.expression().equals(index.subject()))
                        .forEach(source -> search.offer(test, source.bounds())));
        return search;
    }

    private static String title(TableIndex index) {
        return index.declaration()
                .map(declared -> "Skip index " + SqlQuoting.name(declared.name()) + " "
                        + ExpressionPrinter.oneLine(declared.type()))
                .orElse("Bounds of UUIDs");
    }

    private List<RowGroups> step(String title, List<RowGroups> before) {
        context.executor().requireNotCancelled();
        List<RowGroups> after;
        try (PinnedFiles indexes = new PinnedFiles()) {
            List<LazyFile> files =
                    before.stream().map(groups -> indexesOf(groups, indexes)).toList();
            after = Streams.zip(before.stream(), files.stream(), this::narrow)
                    .filter(groups -> groups.count() > 0)
                    .toList();
        }
        steps.add(new Step(title, new Kept(after.size(), before.size()), new Kept(count(after), count(before))));
        return after;
    }

    private static int count(List<RowGroups> parts) {
        return parts.stream().mapToInt(RowGroups::count).sum();
    }

    private Predicate<Test> byEntry(Part part) {
        return test -> ranges.mayPass(test, expression -> entries.get().of(part, expression));
    }

    /** Starts to fetch the pieces that the searches may read. */
    private LazyFile indexesOf(RowGroups groups, PinnedFiles pins) {
        List<ByteRange> pieces = searches.stream()
                .flatMap(search -> groups.chosen().stream()
                        .boxed()
                        .flatMap(rowGroup -> search.piecesOf(groups.schema(), groups.footer(), rowGroup)))
                .toList();
        return new LazyFile(
                groups.part(),
                pieces.isEmpty() ? null : pins.add(context.parts().open(groups.part(), pieces)));
    }

    private RowGroups narrow(RowGroups groups, LazyFile file) {
        IdentityHashMap<Test, Boolean> ofPart = new IdentityHashMap<>();
        Predicate<Test> byEntry = test -> ofPart.computeIfAbsent(test, byEntry(groups.part())::test);
        try (file) {
            return groups.only(rowGroup -> {
                Predicate<Test> mayPass = byEntry.and(test -> ranges.mayPass(
                        test,
                        expression -> expression instanceof Input input
                                ? groups.range(rowGroup, input.column())
                                : ValueRange.UNKNOWN));
                for (IndexSearch search : searches) {
                    mayPass = mayPass.and(search.in(groups.schema(), groups.footer(), rowGroup, file));
                }
                return condition.mayHold(mayPass);
            });
        }
    }

    /** A part's file, which is opened only if an index is read. */
    private final class LazyFile implements Supplier<RandomAccessFile>, AutoCloseable {
        private final Part part;

        /** Null if the part has none of the indexes. */
        private final @Nullable PinnedFile pinned;

        private @Nullable RandomAccessFile file;

        LazyFile(Part part, @Nullable PinnedFile pinned) {
            this.pinned = pinned;
            this.part = part;
        }

        @Override
        public RandomAccessFile get() {
            try {
                file = file == null
                        ? new RandomAccessFile(
                                requireNonNull(pinned)
                                        .await(context.executor()::requireNotCancelled)
                                        .toFile(),
                                "r")
                        : file;
                return file;
            } catch (FileNotFoundException e) {
                throw unreadable(e);
            }
        }

        @Override
        public void close() {
            try {
                if (file != null) {
                    file.close();
                }
            } catch (IOException e) {
                throw unreadable(e);
            }
        }

        private PenstockException unreadable(IOException cause) {
            return new PenstockException(
                    ErrorCode.CORRUPTED_DATA, "Part " + part.name() + " cannot be read: " + cause.getMessage(), cause);
        }
    }
}
