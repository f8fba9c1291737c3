package dev.penstock.internal.format.nativeblock;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import com.google.common.io.ByteStreams;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.spi.NativeBlock;
import dev.penstock.spi.ProtocolRevision;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Takes one block of the native protocol from a connection. A block does not say how long it is, so the layout of each column
 * is followed to its end. No byte beyond the block is read, and memory is allocated only for bytes that have arrived.
 */
public final class NativeBlockReader {
    private static final int LEAST_GROWTH_BYTES = 4 << 10;

    /** Readers hold on to the buffer, so a column that outgrows it is located again in a larger one. */
    private static final class BufferFull extends RuntimeException {
        private static final long serialVersionUID = 1;

        BufferFull() {
            super(null, null, false, false);
        }
    }

    private final InputStream stream;
    private final NativeColumns nativeColumns;
    private final BinaryOutput block = new BinaryOutput();
    private final BinaryInput input = new BinaryInput(this::pull);

    private NativeBlockReader(InputStream stream, Function<String, Type> types) {
        this.stream = stream;
        this.nativeColumns = new NativeColumns(types, new Settings(FormatSettings.TABLE), bytes -> {});
    }

    /** After any exception, the stream's position is unknown. */
    public static NativeBlock read(InputStream stream, long revision, Function<String, Type> types) throws IOException {
        try {
            return new NativeBlockReader(stream, types).read(revision);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private NativeBlock read(long revision) {
        skipBlockInfo();
        long width = copy(BinaryInput::varint);
        long rows = copy(BinaryInput::varint);
        if (width < 0
                || width > Integer.MAX_VALUE
                || rows < 0
                || rows > (width == 0 ? 0 : NativeDecoder.BLOCK.bytes())) {
            throw new DataException(
                    INCORRECT_DATA, "A block cannot have %d columns and %d rows".formatted(width, rows));
        }
        List<NativeBlock.Heading> columns = new ArrayList<>();
        for (int left = FieldPositions.checkWidth((int) width); left > 0; left--) {
            columns.add(readColumn((int) rows, revision));
        }
        return new NativeBlock(columns, (int) rows, ByteBuffer.wrap(block.bytes(), 0, block.size()));
    }

    /** The fields say which bucket of an aggregation the block holds, which matters only between ClickHouse's servers. */
    private void skipBlockInfo() {
        for (long field = drop(BinaryInput::varint); field != 0; field = drop(BinaryInput::varint)) {
            if (field != 1 && field != 2) {
                throw new DataException(INCORRECT_DATA, "A block starts with the unknown field " + field);
            }
            int width = field == 1 ? 1 : Integer.BYTES;
            drop(data -> data.littleEndian(width));
        }
    }

    private NativeBlock.Heading readColumn(int rows, long revision) {
        String name = copy(data -> data.text(data.varint()));
        String typeName = copy(data -> data.text(data.varint()));
        try {
            if (ProtocolRevision.SERIALIZATION_KINDS.isIn(revision) && drop(BinaryInput::unsignedByte) != 0) {
                throw new DataException(
                        INCORRECT_DATA,
                        "It has a custom serialization, which revision " + revision + " does not allow");
            }
            NativeColumn column = nativeColumns.of(nativeColumns.type(typeName));
            return copy(data -> {
                // A column may be located again, and its names count only once.
                nativeColumns.beginBlock();
                column.locateWhole(data, rows);
                return new NativeBlock.Heading(name, typeName);
            });
        } catch (PenstockException e) {
            throw NativeDecoder.blame(name, e);
        }
    }

    /** Runs a reader over the next bytes, and keeps them in the block. */
    private <T> T copy(Function<BinaryInput, T> reader) {
        int from = block.size();
        while (true) {
            input.reset(block.bytes(), from, block.size());
            try {
                return reader.apply(input);
            } catch (BufferFull e) {
                block.truncate(block.skip(Math.max(LEAST_GROWTH_BYTES, block.size() / 2)));
            }
        }
    }

    /** Runs a reader over the next bytes, which the format Native does not have. */
    private long drop(ToLongFunction<BinaryInput> reader) {
        int from = block.size();
        long value = copy(reader::applyAsLong);
        block.truncate(from);
        return value;
    }

    private void pull(long length) {
        if (length < 0 || length > NativeDecoder.BLOCK.bytes() - block.size()) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The block declares more than the limit of %d MiB. %s"
                            .formatted(NativeDecoder.BLOCK.mebibytes(), NativeDecoder.BLOCK.advice()));
        }
        int fitting = (int) Math.min(length, block.spareBytes());
        try {
            ByteStreams.readFully(stream, block.bytes(), block.skip(fitting), fitting);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (fitting < length) {
            throw new BufferFull();
        }
    }
}
