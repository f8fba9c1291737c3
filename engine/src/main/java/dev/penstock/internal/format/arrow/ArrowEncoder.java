package dev.penstock.internal.format.arrow;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.binary.ColumnSlot;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.types.pojo.Schema;

/** Arrow and ArrowStream: a record batch for each block. */
public final class ArrowEncoder implements Encoder {
    public enum Purpose {
        STREAM,
        FILE,
        /** A stream with the types that Parquet is to have. */
        PARQUET
    }

    private final List<ColumnSlot> slots;
    private final ArrowVectorWriters writers;
    private final BufferAllocator allocator;
    private final VectorSchemaRoot batch;
    private final ArrowWriter writer;

    public ArrowEncoder(List<Field> fields, Settings settings, OutputStream output, Purpose purpose) {
        slots = ColumnSlot.of(fields, true);
        slots.forEach(ColumnSlot::refuseDynamic);
        writers = new ArrowVectorWriters(purpose == Purpose.PARQUET, settings);
        allocator = new RootAllocator();
        batch = VectorSchemaRoot.create(
                new Schema(slots.stream()
                        .map(slot -> writers.field(slot.name(), slot))
                        .toList()),
                allocator);
        DictionaryProvider none = new DictionaryProvider.MapDictionaryProvider();
        WritableByteChannel channel = Channels.newChannel(output);
        writer = purpose == Purpose.FILE
                ? new ArrowFileWriter(batch, none, channel)
                : new ArrowStreamWriter(batch, none, channel);
    }

    @Override
    public void write(Block block) throws IOException {
        ColumnSlot.bind(slots, block::column);
        batch.allocateNew();
        for (int i = 0; i < slots.size(); i++) {
            ArrowVectorWriters.Writer column = writers.writer(slots.get(i), batch.getVector(i));
            for (int row = 0; row < block.rowCount(); row++) {
                column.write(row, row);
            }
        }
        batch.setRowCount(block.rowCount());
        writer.writeBatch();
    }

    @Override
    public void finish(Duration elapsed) throws IOException {
        writer.end();
    }

    @Override
    public void close() {
        batch.close();
        allocator.close();
    }
}
