package dev.penstock.internal.format.arrow;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.io.ByteStreams;
import dev.penstock.PenstockException;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.util.Arrays;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.MessageChannelReader;
import org.apache.arrow.vector.ipc.message.MessageResult;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages of an Arrow stream or file, and validates them first. Arrow's library trusts every length and
 * count that it reads, and mistakes truncated input for the end.
 */
final class ArrowMessageReader extends MessageChannelReader {
    private static final byte[] FILE_MARK = "ARROW1".getBytes(US_ASCII);
    private static final int PREFIX_BYTES = 8;
    private static final int METADATA_MEBIBYTES = 16;
    private static final int MAXIMUM_DEPTH = 64;

    private final PushbackInputStream input;
    private final boolean isFile;
    private int fields;

    ArrowMessageReader(InputStream input, BufferAllocator allocator) throws IOException {
        this(new PushbackInputStream(input, PREFIX_BYTES), allocator);
    }

    private ArrowMessageReader(PushbackInputStream input, BufferAllocator allocator) throws IOException {
        super(new ReadChannel(Channels.newChannel(input)), allocator);
        this.input = input;
        byte[] start = input.readNBytes(FILE_MARK.length);
        isFile = Arrays.equals(start, FILE_MARK);
        while (isFile && (Arrays.equals(start, FILE_MARK) || Arrays.equals(start, new byte[1]))) {
            start = input.readNBytes(1);
        }
        input.unread(start);
    }

    @Override
    public @Nullable MessageResult readNext() throws IOException {
        byte[] prefix = input.readNBytes(PREFIX_BYTES);
        if (prefix.length == 0 && !isFile) {
            return null;
        }
        ByteBuffer numbers = ByteBuffer.wrap(prefix).order(ByteOrder.LITTLE_ENDIAN);
        if (prefix.length < PREFIX_BYTES || numbers.getInt() != MessageSerializer.IPC_CONTINUATION_TOKEN) {
            throw new IOException("no message starts where one is due. Check the format");
        }
        int length = numbers.getInt();
        if (length == 0) {
            requireEnd();
            return null;
        }
        if (Integer.compareUnsigned(length, METADATA_MEBIBYTES << 20) > 0) {
            throw new IOException("a message's metadata is longer than the limit of " + METADATA_MEBIBYTES + " MiB");
        }
        input.unread(prefix);
        MessageResult result = super.readNext();
        if (result.getMessage().headerType() == MessageHeader.Schema) {
            check((Schema) result.getMessage().header(new Schema()));
        }
        return result;
    }

    /** A file goes on with an index of what has been read. */
    private void requireEnd() throws IOException {
        if (isFile) {
            ByteStreams.exhaust(input);
        }
        for (int next = input.read(); next >= 0; next = input.read()) {
            if (!Character.isWhitespace(next)) {
                throw new IOException("more follows the end of the stream. Send each stream on its own");
            }
        }
    }

    private void check(Schema schema) throws IOException {
        if (schema.endianness() != Endianness.Little) {
            throw PenstockException.unsupported("Big-endian Arrow data");
        }
        for (int i = 0; i < schema.fieldsLength(); i++) {
            check(schema.fields(i), 1);
        }
    }

    private void check(Field field, int depth) throws IOException {
        if (++fields > FieldPositions.MAXIMUM_WIDTH || depth > MAXIMUM_DEPTH) {
            throw new IOException("the schema exceeds the limit of %d fields, or of %d levels"
                    .formatted(FieldPositions.MAXIMUM_WIDTH, MAXIMUM_DEPTH));
        }
        if (field.typeType() == Type.Decimal && ((Decimal) field.type(new Decimal())).bitWidth() < 128) {
            // The library cannot even pass over such a column.
            throw PenstockException.unsupported("Arrow's column " + SqlQuoting.name(String.valueOf(field.name()))
                    + ", a decimal of fewer than 128 bits,");
        }
        for (int i = 0; i < field.childrenLength(); i++) {
            check(field.children(i), depth + 1);
        }
    }
}
