package dev.penstock.internal.parts.parquet;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.dynamic.ShreddedPath;
import dev.penstock.internal.base.dynamic.Shredding;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.parts.parquet.encoding.MinMaxStatistics;
import dev.penstock.internal.parts.parquet.encoding.PhysicalType;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import dev.penstock.spi.ByteRange;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;

/** What the footer of a part's file says about its row groups. Columns are numbered as the file's fields are. */
public final class PartFooter {
    /** The first row of each row group, and then the number of all rows. */
    private final long[] firstRows;

    private final List<ColumnFacts> columns = new ArrayList<>();
    private final Map<Integer, ListChunks> lists;
    private final PartLayout layout;
    private final Shredding shredding;

    /** For each shredded path, the number of values in its column. */
    private final long[] pathValues;

    private final ByteRange location;
    private final FieldRanges fieldRanges;
    private final IndexDirectory indexes;
    private final Map<String, ProjectionFile.Location> projections;

    /** The facts of one column, for each row group. */
    private static final class ColumnFacts {
        final long[] compressedBytes;
        long uncompressedBytes;
        final BitSet bounded = new BitSet();
        final BitSet withoutNulls = new BitSet();
        final BitSet onlyNulls = new BitSet();

        /** The least and the greatest value of each row group, and a filler for one that is not bounded. */
        Column bounds = new LongColumn(new long[0]);

        ColumnFacts(int rowGroups) {
            compressedBytes = new long[rowGroups];
        }
    }

    PartFooter(FileMetaData footer, ByteRange location, List<Field> fields) throws IOException {
        this.location = location;
        List<RowGroup> groups = footer.getRow_groups();
        firstRows = new long[groups.size() + 1];
        for (int group = 0; group < groups.size(); group++) {
            firstRows[group + 1] = firstRows[group] + groups.get(group).getNum_rows();
        }
        // Other writers shorten strings, and leave nan out of their statistics.
        boolean isOurs = ParquetWriter.CREATOR.equals(footer.getCreated_by());
        layout = ParquetSchema.layoutOf(footer);
        shredding = ShreddingMetadata.of(footer);
        List<ParquetSchemaNode> nodes = ParquetSchemaNode.of(footer.getSchema()).children();
        int fieldCount = nodes.size() - shredding.paths().size();
        for (ParquetSchemaNode node : nodes.subList(0, fieldCount)) {
            ColumnFacts facts = new ColumnFacts(groups.size());
            addSizes(facts, groups, node);
            Type type = fields.get(columns.size()).type().bare();
            if (isOurs && ValueOrder.supports(type)) {
                addStatistics(facts, type, groups, node);
            }
            columns.add(facts);
        }
        lists = ListChunks.allOf(footer, shredding.fileFields(fields));
        pathValues = new long[shredding.paths().size()];
        for (int i = 0; i < pathValues.length; i++) {
            ParquetSchemaNode leaf = nodes.get(fieldCount + i);
            addSizes(columns.get(shredding.paths().get(i).column()), groups, leaf);
            pathValues[i] = groups.stream()
                    .mapToLong(group -> group.getNum_rows()
                            - chunk(group, leaf).getStatistics().getNull_count())
                    .sum();
        }
        fieldRanges = new FieldRanges(footer, nodes);
        indexes = IndexDirectory.of(footer);
        projections = ProjectionFile.locations(footer);
    }

    /** The fields are all those of the file, with types that read its values as they are stored. */
    public static PartFooter read(Path path, List<Field> fields) {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            return new PartFooter(ParquetReader.footer(file), locate(file, file.length()), fields);
        } catch (IOException | RuntimeException e) {
            throw ParquetReader.unreadable(path, e);
        }
    }

    /** Where the footer of a file that has the given end lies. It reads only the last eight bytes. */
    public static ByteRange locate(Path path, long end) {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            return locate(file, end);
        } catch (IOException | RuntimeException e) {
            throw ParquetReader.unreadable(path, e);
        }
    }

    static ByteRange locate(RandomAccessFile file, long end) throws IOException {
        return new ByteRange(ParquetReader.footerStart(file, end), end);
    }

    /** Where this footer lies in the part. */
    public ByteRange location() {
        return location;
    }

    private static ColumnMetaData chunk(RowGroup group, ParquetSchemaNode leaf) {
        return group.getColumns().get(leaf.column()).getMeta_data();
    }

    private static void addSizes(ColumnFacts facts, List<RowGroup> groups, ParquetSchemaNode node) {
        for (ParquetSchemaNode leaf : node.leaves()) {
            for (int group = 0; group < groups.size(); group++) {
                facts.compressedBytes[group] += chunk(groups.get(group), leaf).getTotal_compressed_size();
                facts.uncompressedBytes += chunk(groups.get(group), leaf).getTotal_uncompressed_size();
            }
        }
    }

    private void addStatistics(ColumnFacts facts, Type type, List<RowGroup> groups, ParquetSchemaNode leaf) {
        List<byte[]> pairs = new ArrayList<>();
        for (int group = 0; group < groups.size(); group++) {
            Statistics statistics = chunk(groups.get(group), leaf).getStatistics();
            facts.withoutNulls.set(group, statistics.getNull_count() == 0);
            facts.onlyNulls.set(
                    group, statistics.getNull_count() == groups.get(group).getNum_rows());
            boolean isBounded =
                    statistics.isSetMin_value() && (type != SimpleType.UUID || haveSameFirstHalf(statistics));
            facts.bounded.set(group, isBounded);
            pairs.add(isBounded ? statistics.getMin_value() : new byte[2 * Long.BYTES]);
            pairs.add(isBounded ? statistics.getMax_value() : new byte[2 * Long.BYTES]);
        }
        facts.bounds = MinMaxStatistics.bounds(PhysicalType.of(type, layout), pairs);
    }

    /** Parquet orders a UUID by its first half first, and queries by its second. */
    private static boolean haveSameFirstHalf(Statistics ids) {
        return Arrays.equals(ids.getMin_value(), 0, Long.BYTES, ids.getMax_value(), 0, Long.BYTES);
    }

    public int rowGroupCount() {
        return firstRows.length - 1;
    }

    /** For the row group after the last, it is the number of all rows. */
    public long firstRow(int rowGroup) {
        return firstRows[rowGroup];
    }

    /** The row group that holds a row. */
    int rowGroupOf(long row) {
        int found = Arrays.binarySearch(firstRows, row);
        return found >= 0 ? found : -found - 2;
    }

    private IntStream rowGroupsOf(List<RowRange> rows) {
        BitSet groups = new BitSet();
        rows.stream()
                .filter(range -> range.first() < range.end())
                .forEach(range -> groups.set(rowGroupOf(range.first()), rowGroupOf(range.end() - 1) + 1));
        return groups.stream();
    }

    Optional<ListChunks> listChunks(int column) {
        return Optional.ofNullable(lists.get(column));
    }

    /**
     * The chunks of the row groups that hold some rows.
     *
     * @param fields of the file, among which the shredded paths come last
     * @param listFields those that {@link ListColumnReader} reads
     */
    public List<ByteRange> chunksOf(List<RowRange> rows, Set<Integer> fields, Set<Integer> listFields) {
        List<ByteRange> chunks = new ArrayList<>();
        rowGroupsOf(rows).forEach(group -> {
            fields.forEach(field -> chunks.add(fieldRanges.of(group, field)));
            listFields.forEach(field -> listChunks(field)
                    .orElseThrow()
                    .rowGroups()
                    .get(group)
                    .forEach(chunk -> chunks.add(new ByteRange(chunk.start(), chunk.end()))));
        });
        return chunks;
    }

    public long rowCount(int rowGroup) {
        return firstRows[rowGroup + 1] - firstRows[rowGroup];
    }

    public long compressedBytes(int rowGroup, int column) {
        return columns.get(column).compressedBytes[rowGroup];
    }

    /** In all row groups. */
    public long compressedBytes(int column) {
        return Arrays.stream(columns.get(column).compressedBytes).sum();
    }

    /** What a column takes in all row groups once it is encoded, and before it is compressed. */
    public long uncompressedBytes(int column) {
        return columns.get(column).uncompressedBytes;
    }

    /** Containers, long strings, floats with a nan or with one value only, and most UUIDs have no bounds. */
    public ValueRange range(int rowGroup, int column) {
        ColumnFacts facts = columns.get(column);
        if (facts.onlyNulls.get(rowGroup)) {
            return ValueRange.ONLY_NULLS;
        }
        ValueRange values = facts.bounded.get(rowGroup)
                ? ValueRange.between(
                        requireNonNull(facts.bounds.get(2 * rowGroup)),
                        requireNonNull(facts.bounds.get(2 * rowGroup + 1)))
                : ValueRange.UNKNOWN;
        return values.withNulls(!facts.withoutNulls.get(rowGroup));
    }

    /** Those of the row groups that hold some rows. Nothing is known of a shredded path, whose field follows the columns. */
    public Stream<ValueRange> ranges(int field, List<RowRange> rows) {
        return rowGroupsOf(rows).mapToObj(group -> field < columns.size() ? range(group, field) : ValueRange.UNKNOWN);
    }

    /** Empty if the part has no projection under this key. */
    public Optional<ProjectionFile.Location> projection(String key) {
        return Optional.ofNullable(projections.get(key));
    }

    public PartLayout layout() {
        return layout;
    }

    public Shredding shredding() {
        return shredding;
    }

    /** The number of values in the column of one of the shredded paths. */
    public long valueCount(ShreddedPath path) {
        return pathValues[shredding.paths().indexOf(path)];
    }

    public IndexDirectory indexes() {
        return indexes;
    }

    /** About how much of the heap this takes. */
    public long sizeBytes() {
        long objectBytes = 300;
        return indexes.sizeBytes()
                + fieldRanges.sizeBytes()
                + lists.values().stream().mapToLong(ListChunks::sizeBytes).sum()
                + objectBytes * pathValues.length
                + columns.stream()
                        .mapToLong(facts ->
                                objectBytes + 2 * facts.bounds.sizeBytes() + (long) Long.BYTES * firstRows.length)
                        .sum();
    }
}
