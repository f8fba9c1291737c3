package dev.penstock.internal.parts.parquet;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.io.ByteSource;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.input.RandomAccessSource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/**
 * Cuts another writer's Parquet file into small ones, each with some of its row groups and only the wanted columns. So a
 * query fetches only what it reads, and needs little disk for it. Every IOException means that the file is damaged.
 */
public final class ParquetSlices {

    /** The first slice is small, so that a LIMIT ends the query early. They then grow. */
    private static final long FIRST_BYTES = 1L << 20;

    private static final long LARGEST_BYTES = 256L << 20;

    /** Up to this, fetching the bytes between two chunks costs less than another request. */
    private static final long BRIDGED_BYTES = 64L << 10;

    /** Old releases of parquet-mr left the header of a dictionary page out of a chunk's size. */
    private static final long SLACK_BYTES = 100;

    private final RandomAccessSource file;
    private final long sizeBytes;
    private final FileMetaData footer;
    private final ParquetSchemaNode schema;
    private final Deque<RowGroup> unread = new ArrayDeque<>();
    private long targetBytes = FIRST_BYTES;

    public ParquetSlices(RandomAccessSource file, long sizeBytes) throws IOException {
        this.file = file;
        this.sizeBytes = sizeBytes;
        footer = ExternalParquetFile.readFooter(file, sizeBytes);
        schema = ParquetSchemaNode.of(footer.getSchema());
        footer.getRow_groups().stream().filter(group -> group.getNum_rows() > 0).forEach(unread::add);
    }

    public List<Field> columns() {
        return ParquetSchemaInference.of(schema);
    }

    public boolean has(Field column) {
        return schema.has(column);
    }

    /**
     * The next slice, as a whole Parquet file, or nothing at the end.
     *
     * @param wanted nothing for all columns
     */
    public Optional<InputStream> next(Optional<List<Field>> wanted) throws IOException {
        ParquetSchemaNode kept = wanted.map(schema::narrowedTo).orElse(schema);
        List<RowGroup> groups = new ArrayList<>();
        RangeSet<Long> ranges = TreeRangeSet.create();
        for (long bytes = 0; bytes < targetBytes && !unread.isEmpty(); ) {
            RowGroup group = narrowed(unread.remove(), kept);
            for (ColumnChunk chunk : group.getColumns()) {
                Range<Long> range = range(chunk.getMeta_data());
                ranges.add(range);
                bytes += length(range);
            }
            groups.add(group);
        }
        if (groups.isEmpty()) {
            return Optional.empty();
        }
        targetBytes = Math.min(LARGEST_BYTES, 4 * targetBytes);
        ranges.addAll(ranges.complement().subRangeSet(ranges.span()).asRanges().stream()
                .filter(gap -> length(gap) <= BRIDGED_BYTES)
                .toList());
        return Optional.of(slice(groups, kept, ranges));
    }

    private static RowGroup narrowed(RowGroup group, ParquetSchemaNode kept) throws IOException {
        List<ColumnChunk> chunks = new ArrayList<>();
        for (ParquetSchemaNode leaf : kept.leaves()) {
            if (leaf.column() >= group.getColumnsSize()
                    || !group.getColumns().get(leaf.column()).isSetMeta_data()) {
                throw new IOException("a row group lacks a column, or has it encrypted");
            }
            chunks.add(new ColumnChunk(0)
                    .setMeta_data(group.getColumns().get(leaf.column()).getMeta_data()));
        }
        if (chunks.isEmpty()) {
            throw new IOException("it has no columns");
        }
        return new RowGroup(chunks, group.getTotal_byte_size(), group.getNum_rows());
    }

    private Range<Long> range(ColumnMetaData chunk) throws IOException {
        // Some writers give 0 for a page that there is not.
        if (chunk.getDictionary_page_offset() < ParquetWriter.MAGIC.length) {
            chunk.unsetDictionary_page_offset();
        }
        ChunkExtent extent = ChunkExtent.of(chunk);
        if (extent.start() < 0 || extent.start() >= sizeBytes || extent.end() < extent.start()) {
            throw new IOException("a column lies outside the file");
        }
        return Range.closedOpen(extent.start(), Math.min(sizeBytes - SLACK_BYTES, extent.end()) + SLACK_BYTES);
    }

    private static long length(Range<Long> range) {
        return range.upperEndpoint() - range.lowerEndpoint();
    }

    private InputStream slice(List<RowGroup> groups, ParquetSchemaNode kept, RangeSet<Long> ranges) throws IOException {
        List<ByteSource> pieces = new ArrayList<>(List.of(ByteSource.wrap(ParquetWriter.MAGIC)));
        TreeMap<Long, Long> shifts = new TreeMap<>();
        long position = ParquetWriter.MAGIC.length;
        for (Range<Long> range : ranges.asRanges()) {
            shifts.put(range.lowerEndpoint(), position - range.lowerEndpoint());
            position += length(range);
            pieces.add(new ByteSource() {
                @Override
                public InputStream openStream() throws IOException {
                    return file.read(range.lowerEndpoint(), length(range));
                }
            });
        }
        groups.stream()
                .flatMap(group -> group.getColumns().stream())
                .map(ColumnChunk::getMeta_data)
                .forEach(chunk -> move(
                        chunk,
                        Objects.requireNonNull(
                                        shifts.floorEntry(ChunkExtent.of(chunk).start()))
                                .getValue()));
        long rows = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
        ByteArrayOutputStream end = new ByteArrayOutputStream();
        ParquetWriter.writeFooter(
                new FileMetaData(footer.getVersion(), kept.elements(), rows, groups)
                        .setCreated_by(footer.getCreated_by()),
                end);
        pieces.add(ByteSource.wrap(end.toByteArray()));
        return ByteSource.concat(pieces).openStream();
    }

    private static void move(ColumnMetaData chunk, long shift) {
        chunk.setData_page_offset(chunk.getData_page_offset() + shift);
        if (chunk.isSetDictionary_page_offset()) {
            chunk.setDictionary_page_offset(chunk.getDictionary_page_offset() + shift);
        }
        chunk.unsetIndex_page_offset();
        chunk.unsetBloom_filter_offset();
        chunk.unsetBloom_filter_length();
    }
}
