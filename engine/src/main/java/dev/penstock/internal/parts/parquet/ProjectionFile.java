package dev.penstock.internal.parts.parquet;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.spi.ByteRange;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;

/**
 * A projection's Parquet file, which lies whole inside its part's file, after the last row group. Other readers never look there.
 * The part's key-value metadata has an entry for each, such as {@code 90000+7200}: its offset and its length.
 */
public final class ProjectionFile {
    private static final String KEY_PREFIX = "penstock.projection.";

    public record Location(long offset, long length) {}

    private final List<Field> fields;
    private final PartFooter footer;
    private final List<int[]> leavesOfColumns;

    /** For each row group and leaf, where the chunk starts in the part's file, and its length. */
    private final long[][] starts;

    private final long[][] lengths;

    private ProjectionFile(FileMetaData metadata, ByteRange footerLocation, long offset, List<Field> fields)
            throws IOException {
        this.fields = fields;
        this.footer = new PartFooter(metadata, footerLocation, fields);
        this.leavesOfColumns = ParquetSchemaNode.of(metadata.getSchema()).children().stream()
                .map(column -> column.leaves().stream()
                        .mapToInt(ParquetSchemaNode::column)
                        .toArray())
                .toList();
        this.starts = ofChunks(
                metadata,
                chunk -> offset
                        + (chunk.isSetDictionary_page_offset()
                                ? chunk.getDictionary_page_offset()
                                : chunk.getData_page_offset()));
        this.lengths = ofChunks(metadata, ColumnMetaData::getTotal_compressed_size);
    }

    private static long[][] ofChunks(FileMetaData metadata, ToLongFunction<ColumnMetaData> measure) {
        return metadata.getRow_groups().stream()
                .map(group -> group.getColumns().stream()
                        .map(ColumnChunk::getMeta_data)
                        .mapToLong(measure)
                        .toArray())
                .toArray(long[][]::new);
    }

    /** Reads the projection's footer. The fields are all those that it was written with. */
    public static ProjectionFile open(Path part, Location location, List<Field> fields) {
        try (RandomAccessFile file = new RandomAccessFile(part.toFile(), "r")) {
            long end = location.offset() + location.length();
            return new ProjectionFile(
                    ParquetReader.footer(file, end), PartFooter.locate(file, end), location.offset(), fields);
        } catch (IOException | RuntimeException e) {
            throw ParquetReader.unreadable(part, e);
        }
    }

    static Map<String, Location> locations(FileMetaData part) {
        Map<String, Location> locations = new HashMap<>();
        for (KeyValue entry : Objects.requireNonNullElse(part.getKey_value_metadata(), List.<KeyValue>of())) {
            if (entry.getKey().startsWith(KEY_PREFIX)) {
                String[] numbers = entry.getValue().split("[+]", 2);
                locations.put(
                        entry.getKey().substring(KEY_PREFIX.length()),
                        new Location(Long.parseLong(numbers[0]), Long.parseLong(numbers[1])));
            }
        }
        return Map.copyOf(locations);
    }

    /**
     * Copies files into a part that is not committed yet, and moves the part. It needs a new path, since DuckDB has read it and
     * caches by path.
     *
     * @param projections by their keys
     */
    public static void embed(Map<String, Path> projections, Path part, Path target) {
        try {
            FileMetaData metadata = removeFooter(part);
            long offset = Files.size(part);
            try (OutputStream output =
                    new BufferedOutputStream(Files.newOutputStream(part, StandardOpenOption.APPEND))) {
                for (Map.Entry<String, Path> projection : projections.entrySet()) {
                    long length = Files.copy(projection.getValue(), output);
                    metadata.addToKey_value_metadata(
                            new KeyValue(KEY_PREFIX + projection.getKey()).setValue(offset + "+" + length));
                    offset += length;
                }
                ParquetWriter.writeFooter(metadata, output);
            }
            Files.move(part, target);
        } catch (IOException e) {
            throw new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot write " + target + ": " + e.getMessage(), e);
        }
    }

    private static FileMetaData removeFooter(Path part) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(part.toFile(), "rw")) {
            FileMetaData metadata = ParquetReader.footer(file);
            file.setLength(ParquetReader.footerStart(file, file.length()));
            return metadata;
        }
    }

    public PartFooter footer() {
        return footer;
    }

    /** The bytes of the part that {@link #read} needs. */
    public List<ByteRange> chunksOf(List<Integer> columns, BitSet rowGroups) {
        List<ByteRange> chunks = new ArrayList<>();
        rowGroups.stream()
                .forEach(group -> leavesOf(columns)
                        .forEach(leaf -> chunks.add(
                                new ByteRange(starts[group][leaf], starts[group][leaf] + lengths[group][leaf]))));
        return chunks;
    }

    private IntStream leavesOf(List<Integer> columns) {
        return columns.stream().flatMapToInt(column -> Arrays.stream(leavesOfColumns.get(column)));
    }

    /** Reads at least one column of some row groups. Nothing is held open before the first block is asked for. */
    public BlockSource read(Path part, List<Integer> columns, BitSet rowGroups) {
        List<Field> wanted = columns.stream().map(fields::get).toList();
        List<RowGroup> groups = rowGroups.stream()
                .mapToObj(group -> new RowGroup()
                        .setColumns(leavesOf(columns)
                                .mapToObj(leaf -> chunk(group, leaf))
                                .toList()))
                .toList();
        return new ParquetReader(part, wanted, new ParquetSchema(wanted), groups);
    }

    private ColumnChunk chunk(int rowGroup, int leaf) {
        return new ColumnChunk()
                .setMeta_data(new ColumnMetaData()
                        .setData_page_offset(starts[rowGroup][leaf])
                        .setTotal_compressed_size(lengths[rowGroup][leaf]));
    }

    /** About how much of the heap this takes. */
    public long sizeBytes() {
        return footer.sizeBytes()
                + Arrays.stream(starts)
                        .mapToLong(group -> 2L * Long.BYTES * (2 + group.length))
                        .sum();
    }
}
