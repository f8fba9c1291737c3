package dev.penstock.internal.table.index;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.parts.parquet.IndexDirectory;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.sql.plan.ScanCondition.Test;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Asks one skip index about the tests of one query. */
public final class IndexSearch {
    private final TableIndex index;
    private final IdentityHashMap<Test, IndexType.Probe> probes = new IdentityHashMap<>();
    private final IdentityHashMap<PartSchema, Optional<String>> keys = new IdentityHashMap<>();

    public IndexSearch(TableIndex index) {
        this.index = index;
    }

    /**
     * Takes a test on, if the index can answer it.
     *
     * @param bounds gives the range of the test's subject for a range of the index's
     */
    public void offer(Test test, UnaryOperator<ValueRange> bounds) {
        if (index.type().answers(test, test.subject().equals(index.subject()))) {
            probes.put(test, index.type().probe(index.subject().type(), test, bounds));
        }
    }

    public boolean isUseful() {
        return !probes.isEmpty();
    }

    /** The bytes of a part that a search of the row group may read. */
    public Stream<ByteRange> piecesOf(PartSchema schema, PartFooter footer, int rowGroup) {
        return extents(schema, footer, rowGroup)
                .map(extent -> new ByteRange(extent.offset(), extent.offset() + extent.length()));
    }

    private Stream<IndexDirectory.Extent> extents(PartSchema schema, PartFooter footer, int rowGroup) {
        return keys.computeIfAbsent(schema, index::key).stream()
                .flatMap(key -> footer.indexes().extents(key, rowGroup).stream());
    }

    /** Says which tests a row of the row group may pass. The file is asked for only if it has the index. */
    public Predicate<Test> in(PartSchema schema, PartFooter footer, int rowGroup, Supplier<RandomAccessFile> file) {
        List<IndexByteRange> pieces = extents(schema, footer, rowGroup)
                .map(extent -> new IndexByteRange(file.get(), extent))
                .toList();
        return test -> {
            IndexType.Probe probe = probes.get(test);
            try {
                return probe == null || pieces.isEmpty() || probe.mayPass(pieces);
            } catch (IOException e) {
                throw new PenstockException(
                        ErrorCode.CORRUPTED_DATA, "A skip index cannot be read: " + e.getMessage(), e);
            }
        };
    }
}
