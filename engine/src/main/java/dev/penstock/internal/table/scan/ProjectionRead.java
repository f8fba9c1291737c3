package dev.penstock.internal.table.scan;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.ProjectionFile;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.plan.ReadReport;
import dev.penstock.internal.sql.plan.ReadReport.Kept;
import dev.penstock.internal.sql.plan.ReadReport.Step;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.table.projection.ProjectionBuilder;
import dev.penstock.internal.table.projection.TableProjection;
import dev.penstock.internal.table.prune.RangeTests;
import dev.penstock.internal.table.prune.RowGroups;
import dev.penstock.spi.SqlQuoting;
import java.nio.file.Path;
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
    private final PartStore files;
    private final List<Piece> pieces = new ArrayList<>();
    private final List<RowGroups> others = new ArrayList<>();

    ProjectionRead(TableProjection projection, List<RowGroups> kept, ScanCondition condition, PartStore files) {
        this.projection = projection;
        this.files = files;
        RangeTests ranges = new RangeTests();
        for (RowGroups groups : kept) {
            Optional.of(groups)
                    .filter(unused -> groups.part().rowCount() >= ProjectionBuilder.LEAST_ROWS)
                    .flatMap(unused -> projection.locationIn(groups.schema(), groups.footer()))
                    .map(location ->
                            prune(groups.part(), projection.open(groups.part(), location, files), condition, ranges))
                    .filter(piece -> piece.rowCount() * LEAST_REDUCTION <= groups.rowCount())
                    .ifPresentOrElse(pieces::add, () -> others.add(groups));
        }
    }

    private Piece prune(Part part, ProjectionFile file, ScanCondition condition, RangeTests ranges) {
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
        List<Supplier<BlockSource>> readers = pieces.stream()
                .<Supplier<BlockSource>>map(piece -> {
                    Path path = files.open(piece.part());
                    return () -> piece.file().read(path, columns, piece.rowGroups());
                })
                .toList();
        return new Relation.TableRead(
                new Relation.StreamScan(
                        "Projection", () -> new Concatenation(readers.iterator()), List.copyOf(variables.values())),
                new ReadReport(
                        table.name().toString(),
                        pieces.stream().map(piece -> piece.part().name()).toList(),
                        allParts,
                        Stream.concat(steps.stream(), Stream.of(step)).toList(),
                        projectedRows(),
                        columnBytes));
    }

    /** The blocks of several sources, of which one is open at a time. */
    private static final class Concatenation implements BlockSource {
        private final Iterator<Supplier<BlockSource>> remaining;
        private @Nullable BlockSource current;

        Concatenation(Iterator<Supplier<BlockSource>> remaining) {
            this.remaining = remaining;
        }

        @Override
        public Optional<Block> next() {
            Optional<Block> block = current == null ? Optional.empty() : current.next();
            while (block.isEmpty() && remaining.hasNext()) {
                close();
                current = remaining.next().get();
                block = current.next();
            }
            return block;
        }

        @Override
        public void close() {
            if (current != null) {
                current.close();
            }
        }
    }
}
