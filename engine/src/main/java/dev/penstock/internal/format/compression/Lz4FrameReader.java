package dev.penstock.internal.format.compression;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads LZ4 frames, including those with linked blocks, which ClickHouse's Python client sends. lz4-java refuses linked
 * blocks, and commons-compress is so slow that decompressing took most of an INSERT's time.
 */
final class Lz4FrameReader extends BlockDecompressingStream {
    private static final XXHashFactory HASHES = XXHashFactory.safeInstance();

    private static final int MAGIC = 0x184D2204;
    private static final int SKIPPABLE_MAGIC = 0x184D2A50;
    private static final int HISTORY_BYTES = 64 << 10;
    private static final int SHORTEST_MATCH = 4;

    /** The bits of the version, a reserved one and that of a dictionary, and the only value that they may have. */
    private static final int FIXED_FLAGS = 0xC3;

    private static final int VERSION = 0x40;
    private static final int HAS_BLOCK_CHECKSUMS = 0x10;
    private static final int HAS_SIZE = 0x08;
    private static final int HAS_CHECKSUM = 0x04;

    private final StreamingXXHash32 checksum = HASHES.newStreamingHash32(0);

    /** 0 between frames. */
    private int flags;

    private int maximumBlockBytes;
    private long bytesDue;

    /** The end of the frame's earlier content, and then that of the latest block. */
    private byte[] window = new byte[0];

    private int end;

    Lz4FrameReader(InputStream data) {
        super(data);
    }

    @Override
    protected @Nullable ByteBuffer next() throws IOException {
        while (true) {
            if (flags == 0) {
                int first = data.read();
                if (first < 0) {
                    return null;
                }
                beginFrame(first | (read(1).get() & 0xFF) << 8 | read(2).getShort() << 16);
            } else {
                int size = read(Integer.BYTES).getInt();
                if (size != 0) {
                    return readBlock(size & Integer.MAX_VALUE, size < 0);
                }
                endFrame();
            }
        }
    }

    private void beginFrame(int magic) throws IOException {
        if ((magic & ~0xF) == SKIPPABLE_MAGIC) {
            data.skipNBytes(Integer.toUnsignedLong(read(Integer.BYTES).getInt()));
            return;
        }
        require(magic == MAGIC, "It is not a frame");
        ByteBuffer descriptor = read(2);
        flags = descriptor.get() & 0xFF;
        int sizeClass = descriptor.get() >> 4;
        require(
                (flags & FIXED_FLAGS) == VERSION && sizeClass >= 4,
                "A frame is of another version, or needs a dictionary");
        checksum.reset();
        checksum.update(descriptor.array(), descriptor.arrayOffset(), 2);
        if (has(HAS_SIZE)) {
            ByteBuffer size = read(Long.BYTES);
            bytesDue = size.getLong();
            checksum.update(size.array(), size.arrayOffset(), Long.BYTES);
        }
        require(
                read(1).get() == (byte) (checksum.getValue() >> 8),
                "The header of a frame does not match its checksum");
        checksum.reset();
        maximumBlockBytes = 1 << (8 + 2 * sizeClass);
        if (window.length < HISTORY_BYTES + maximumBlockBytes) {
            window = new byte[HISTORY_BYTES + maximumBlockBytes];
        }
        end = 0;
    }

    private void endFrame() throws IOException {
        require(!has(HAS_SIZE) || bytesDue == 0, "A frame is not of the size that it declares");
        require(
                !has(HAS_CHECKSUM) || read(Integer.BYTES).getInt() == checksum.getValue(),
                "A frame does not match its checksum");
        flags = 0;
    }

    private ByteBuffer readBlock(int size, boolean stored) throws IOException {
        require(size <= maximumBlockBytes, "A block is larger than its frame allows");
        ByteBuffer block = read(size);
        require(
                !has(HAS_BLOCK_CHECKSUMS)
                        || read(Integer.BYTES).getInt()
                                == HASHES.hash32().hash(block.array(), block.arrayOffset(), size, 0),
                "A block does not match its checksum");
        int start = Math.min(end, HISTORY_BYTES);
        System.arraycopy(window, end - start, window, 0, start);
        end = start;
        try {
            if (stored) {
                copyLiterals(block, size);
            } else {
                expand(block);
            }
        } catch (IndexOutOfBoundsException | BufferUnderflowException e) {
            throw new IOException("A block is damaged", e);
        }
        if (has(HAS_CHECKSUM)) {
            checksum.update(window, start, end - start);
        }
        bytesDue -= end - start;
        return ByteBuffer.wrap(window, start, end - start);
    }

    /** Literals and matches take turns, and literals come last. */
    private void expand(ByteBuffer block) {
        while (true) {
            int token = block.get() & 0xFF;
            copyLiterals(block, length(token >> 4, block));
            if (!block.hasRemaining()) {
                return;
            }
            int from = Objects.checkIndex(end - Short.toUnsignedInt(block.getShort()), end);
            int matchEnd = end + SHORTEST_MATCH + length(token & 0xF, block);
            // A match may run into its own result, which then repeats.
            while (end < matchEnd) {
                int count = Math.min(matchEnd - end, end - from);
                System.arraycopy(window, from, window, end, count);
                end += count;
            }
        }
    }

    private void copyLiterals(ByteBuffer block, int count) {
        block.get(window, end, count);
        end += count;
    }

    /** A block of 4 MiB cannot make it overflow. */
    private static int length(int nibble, ByteBuffer block) {
        int length = nibble;
        for (int more = nibble == 0xF ? 0xFF : 0; more == 0xFF; length += more) {
            more = block.get() & 0xFF;
        }
        return length;
    }

    private boolean has(int flag) {
        return (flags & flag) != 0;
    }

    private ByteBuffer read(int count) throws IOException {
        byte[] bytes = data.readNBytes(count);
        if (bytes.length < count) {
            throw new EOFException();
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void require(boolean condition, String complaint) throws IOException {
        if (!condition) {
            throw new IOException(complaint);
        }
    }
}
