package dev.penstock.internal.table.scan;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.base.file.PinnedFiles;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.ProjectionFile;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.plan.ReadReport;
import dev.penstock.internal.sql.plan.ReadReport.Kept;
import dev.penstock.internal.sql.plan.ReadReport.Step;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.table.projection.ProjectionBuilder;
import dev.penstock.internal.table.projection.TableProjection;
import dev.penstock.internal.table.prune.RangeConditionEvaluator;
import dev.penstock.internal.table.prune.RowGroups;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Divides the parts that a scan has kept into those that are cheaper to read from a projection, and the others. */
final class ProjectionRead {
    /** DuckDB cannot read a file that lies inside another. One thread reads it in Java, so it must have this many times fewer rows. */
    private static final int LEAST_REDUCTION = 8;

    /** Some row groups of one part's projection. */
    private record Piece(Part part, ProjectionFile file, BitSet rowGroups) {
        long rowCount() {
            return rowGroups.stream().mapToLong(file.footer()::rowCount).sum();
        }
    }

    private final TableProjection projection;
    private final QueryContext context;
    private final List<Piece> pieces = new ArrayList<>();
    private final List<RowGroups> others = new ArrayList<>();

    ProjectionRead(TableProjection projection, List<RowGroups> kept, ScanCondition condition, QueryContext context) {
        this.projection = projection;
        this.context = context;
        RangeConditionEvaluator ranges = new RangeConditionEvaluator();
        for (RowGroups groups : kept) {
            Optional.of(groups)
                    .filter(unused -> groups.part().rowCount() >= ProjectionBuilder.LEAST_ROWS)
                    .flatMap(unused -> projection.locationIn(groups.schema(), groups.footer()))
                    .map(location -> prune(
                            groups.part(),
                            projection.open(groups.part(), location, context.parts()),
                            condition,
                            ranges))
                    .filter(piece -> piece.rowCount() * LEAST_REDUCTION <= groups.rowCount())
                    .ifPresentOrElse(pieces::add, () -> others.add(groups));
        }
    }

    private Piece prune(Part part, ProjectionFile file, ScanCondition condition, RangeConditionEvaluator ranges) {
        BitSet kept = new BitSet();
        IntStream.range(0, file.footer().rowGroupCount())
                .filter(rowGroup -> condition.mayHold(test -> ranges.mayPass(test, expression -> {
                    int column = Iterables.indexOf(projection.columns(), each -> each.holdsValuesOf(expression));
                    return column < 0 ? ValueRange.UNKNOWN : file.footer().range(rowGroup, column);
                })))
                .forEach(kept::set);
        return new Piece(part, file, kept);
    }

    TableProjection projection() {
        return projection;
    }

    boolean isUseful() {
        return !pieces.isEmpty();
    }

    /** The row groups of the parts whose projection is not read. */
    List<RowGroups> others() {
        return others;
    }

    /** The rows that are read, from the projection and from the other parts. */
    long rowCount() {
        return projectedRows() + others.stream().mapToLong(RowGroups::rowCount).sum();
    }

    private long projectedRows() {
        return pieces.stream().mapToLong(Piece::rowCount).sum();
    }

    /**
     * Reads the projection's rows.
     *
     * @param variables at least one column, by its index
     * @param steps how the table's parts were chosen, for EXPLAIN
     */
    Relation relation(Map<Integer, Variable> variables, Table table, int allParts, List<Step> steps) {
        List<Integer> columns = List.copyOf(variables.keySet());
        Map<Variable, Long> columnBytes = new HashMap<>();
        variables.forEach((column, variable) -> columnBytes.put(
                variable,
                pieces.stream()
                        .flatMapToLong(piece -> piece.rowGroups().stream()
                                .mapToLong(rowGroup -> piece.file().footer().compressedBytes(rowGroup, column)))
                        .sum()));
        Step step = new Step(
                "Projection " + SqlQuoting.name(projection.declaration().name()),
                new Kept(pieces.size(), pieces.size() + others.size()),
                new Kept(
                        pieces.stream()
                                .mapToInt(piece -> piece.rowGroups().cardinality())
                                .sum(),
                        pieces.stream()
                                .mapToInt(piece -> piece.file().footer().rowGroupCount())
                                .sum()));
        return new Relation.TableRead(
                new Relation.StreamScan("Projection", () -> open(columns), List.copyOf(variables.values())),
                new ReadReport(
                        table.name().toString(),
                        pieces.stream().map(piece -> piece.part().name()).toList(),
                        allParts,
                        Stream.concat(steps.stream(), Stream.of(step)).toList(),
                        projectedRows(),
                        columnBytes));
    }

    /** Waits for all the chunks, so that a part that is gone fails the query before its first row. */
    private BlockSource open(List<Integer> columns) {
        PinnedFiles pins = new PinnedFiles();
        try {
            List<Supplier<BlockSource>> readers = new ArrayList<>();
            for (Piece piece : pieces) {
                PinnedFile file =
                        pins.add(context.parts().open(piece.part(), piece.file().chunksOf(columns, piece.rowGroups())));
                readers.add(() -> piece.file().read(file.path(), columns, piece.rowGroups()));
            }
            pins.await(context.executor()::requireNotCancelled);
            return new Concatenation(readers.iterator(), pins);
        } catch (RuntimeException | Error e) {
            pins.close();
            throw e;
        }
    }

    /** The blocks of several sources, of which one is open at a time. */
    private static final class Concatenation implements BlockSource {
        private final Iterator<Supplier<BlockSource>> remaining;
        private final PinnedFiles pins;
        private @Nullable BlockSource current;

        Concatenation(Iterator<Supplier<BlockSource>> remaining, PinnedFiles pins) {
            this.remaining = remaining;
            this.pins = pins;
        }

        @Override
        public Optional<Block> next() {
            Optional<Block> block = current == null ? Optional.empty() : current.next();
            while (block.isEmpty() && remaining.hasNext()) {
                closeCurrent();
                current = remaining.next().get();
                block = current.next();
            }
            return block;
        }

        @Override
        public void close() {
            try (pins) {
                closeCurrent();
            }
        }

        private void closeCurrent() {
            if (current != null) {
                current.close();
            }
        }
    }
}
