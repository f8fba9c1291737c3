package dev.penstock.internal.parts.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetWriterTest {
    /** More than one row group. */
    private static final int ROWS = 140_000;

    @Test
    void theFileIsTheSameWithAnyNumberOfWorkers(@TempDir Path directory) {
        SplittableRandom random = new SplittableRandom(1);
        List<Field> fields = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        for (int bits = 1; bits < Long.SIZE; bits += 8) {
            long bound = 1L << bits;
            fields.add(new Field("c" + bits, IntegerType.UINT64));
            columns.add(LongColumn.of(ROWS, row -> random.nextLong(bound)));
        }
        Block block = new Block(columns, ROWS);

        assertThat(write(directory.resolve("shared"), fields, block, Workers.forCores(4, 0)))
                .hasSameBinaryContentAs(write(directory.resolve("alone"), fields, block, Workers.NONE));
    }

    private static Path write(Path path, List<Field> fields, Block block, Workers workers) {
        try (ParquetWriter writer = new ParquetWriter(path, fields, RowGroupIndexer.NONE, () -> workers)) {
            writer.write(block);
            assertThat(writer.finish()).isEqualTo(ROWS);
        }
        return path;
    }
}
