package dev.penstock.internal.parts.parquet;

import dev.penstock.spi.ByteRange;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** Where each field of a file lies in each row group. The chunks of a field's leaves are neighbours. */
final class FieldRanges {
    private final int fieldCount;

    /** By row group, and within that by field. */
    private final long[] starts;

    private final long[] ends;

    FieldRanges(FileMetaData footer, List<ParquetSchemaNode> fields) {
        fieldCount = fields.size();
        starts = new long[footer.getRow_groups().size() * fieldCount];
        ends = new long[starts.length];
        Arrays.fill(starts, Long.MAX_VALUE);
        for (int field = 0; field < fieldCount; field++) {
            for (ParquetSchemaNode leaf : fields.get(field).leaves()) {
                int index = field;
                for (RowGroup group : footer.getRow_groups()) {
                    ChunkExtent chunk =
                            ChunkExtent.of(group.getColumns().get(leaf.column()).getMeta_data());
                    starts[index] = Math.min(starts[index], chunk.start());
                    ends[index] = Math.max(ends[index], chunk.end());
                    index += fieldCount;
                }
            }
        }
    }

    ByteRange of(int rowGroup, int field) {
        return new ByteRange(starts[rowGroup * fieldCount + field], ends[rowGroup * fieldCount + field]);
    }

    long sizeBytes() {
        return 2L * Long.BYTES * starts.length;
    }
}
