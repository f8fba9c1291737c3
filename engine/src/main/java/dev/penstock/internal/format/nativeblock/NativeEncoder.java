package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.spi.ProtocolRevision;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;

/** Writes Native, as ClickHouse does for the client's revision of its protocol. A result with no rows has no bytes. */
public final class NativeEncoder implements Encoder {
    /** Says that the block is no overflow and in no bucket. */
    private static final byte[] BLOCK_PREFIX = {1, 0, 2, -1, -1, -1, -1, 0};

    private final BinaryOutput pending = new BinaryOutput();
    private final OutputStream output;
    private final long revision;
    private final List<ColumnSlot> slots;
    private final List<NativeWriter> writers;

    public NativeEncoder(EncoderContext context) {
        output = context.output();
        revision = context.settings().get(FormatSettings.PROTOCOL_VERSION);
        slots = ColumnSlot.of(knownToClient(context), true);
        writers = slots.stream()
                .map(new NativeWriters(pending, context.settings())::of)
                .toList();
    }

    /** A client that does not know LowCardinality gets the plain types. */
    private List<Field> knownToClient(EncoderContext context) {
        boolean knowsDictionaries = (revision == 0 || ProtocolRevision.LOW_CARDINALITY.isIn(revision))
                && context.settings().get(FormatSettings.NATIVE_LOW_CARDINALITY);
        return knowsDictionaries
                ? context.fields()
                : context.fields().stream()
                        .map(field ->
                                new Field(field.name(), Types.mapLeafTypes(field.type(), Type::withoutLowCardinality)))
                        .toList();
    }

    /** Writes a block with no rows, by which the native protocol tells the columns. */
    public void writeHeader() throws IOException {
        beginBlock(0);
        slots.forEach(this::writeHead);
        pending.drainTo(output);
    }

    private void beginBlock(int rows) {
        if (revision > 0) {
            pending.write(BLOCK_PREFIX);
        }
        pending.varint(slots.size());
        pending.varint(rows);
    }

    @Override
    public void write(Block block) throws IOException {
        if (block.rowCount() == 0) {
            return;
        }
        ColumnSlot.bind(slots, block::column);
        beginBlock(block.rowCount());
        for (int i = 0; i < slots.size(); i++) {
            writeHead(slots.get(i));
            writers.get(i).begin(0, block.rowCount()).run();
            pending.drainTo(output);
        }
    }

    @Override
    public void finish(Duration elapsed) {}

    @Override
    public boolean restart() {
        return true;
    }

    private void writeHead(ColumnSlot slot) {
        Type type = slot.declared();
        pending.string(slot.name());
        pending.string((!ProtocolRevision.ZONE_IN_DATE_TIME.isIn(revision) && type instanceof DateTimeType
                        ? DateTimeType.DATE_TIME
                        : type)
                .toString());
        if (ProtocolRevision.SERIALIZATION_KINDS.isIn(revision)) {
            pending.write(0);
        }
    }
}
