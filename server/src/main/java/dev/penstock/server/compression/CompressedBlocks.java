package dev.penstock.server.compression;

import static dev.penstock.spi.ErrorCode.*;
import static dev.penstock.spi.ErrorCode.CANNOT_DECOMPRESS;
import static dev.penstock.spi.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.penstock.spi.ErrorCode.CHECKSUM_DOESNT_MATCH;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_SIZE_COMPRESSED;
import static dev.penstock.spi.ErrorCode.UNKNOWN_COMPRESSION_METHOD;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.hash.CityHash128;
import dev.penstock.internal.format.compression.BlockDecompressingStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * ClickHouse's own compressed blocks, which the native protocol uses, and {@code compress=1} and {@code decompress=1} ask for. A block has the
 * CityHash128 of everything after the hash, one byte for the method, the size counted from that byte, the decompressed
 * size, and the payload.
 */
public final class CompressedBlocks {
    private static final int CHECKSUM_BYTES = 16;
    private static final int HEADER_BYTES = 9;
    private static final int PAYLOAD_START = CHECKSUM_BYTES + HEADER_BYTES;
    private static final int MAXIMUM_MEBIBYTES = 64;
    private static final int LZ4_HIGHEST_RATIO = 255;

    private static final byte STORED = 0x02;
    private static final byte LZ4 = (byte) 0x82;
    private static final byte ZSTD = (byte) 0x90;

    private static final int ZSTD_LEVEL = 1;

    public enum Method {
        LZ4,
        ZSTD
    }

    private CompressedBlocks() {}

    /** One block, or none for no content. */
    public static ByteBuffer compress(ByteBuffer content, Method method) {
        int length = content.remaining();
        if (length == 0) {
            return content;
        }
        LZ4Compressor lz4 = LZ4Factory.fastestInstance().fastCompressor();
        int from = content.arrayOffset() + content.position();
        int room = method == Method.LZ4 ? lz4.maxCompressedLength(length) : (int) Zstd.compressBound(length);
        byte[] block = new byte[PAYLOAD_START + room];
        int end = PAYLOAD_START
                + (method == Method.LZ4
                        ? lz4.compress(content.array(), from, length, block, PAYLOAD_START)
                        : (int) Zstd.compressByteArray(
                                block, PAYLOAD_START, room, content.array(), from, length, ZSTD_LEVEL));
        ByteBuffer fields = ByteBuffer.wrap(block, 0, end).order(ByteOrder.LITTLE_ENDIAN);
        fields.position(CHECKSUM_BYTES)
                .put(method == Method.LZ4 ? LZ4 : ZSTD)
                .putInt(end - CHECKSUM_BYTES)
                .putInt(length);
        CityHash128 checksum = CityHash128.of(block, CHECKSUM_BYTES, end);
        return fields.rewind().putLong(checksum.low()).putLong(checksum.high()).rewind();
    }

    /** A block is read only once its first byte is asked for. */
    public static InputStream decompressing(InputStream blocks) {
        return new BlockDecompressingStream(blocks) {
            @Override
            protected @Nullable ByteBuffer next() throws IOException {
                byte[] head = data.readNBytes(PAYLOAD_START);
                return head.length == 0 ? null : ByteBuffer.wrap(readBlock(head, data));
            }
        };
    }

    private static byte[] readBlock(byte[] head, InputStream blocks) throws IOException {
        ByteBuffer fields = ByteBuffer.wrap(whole(head, PAYLOAD_START)).order(ByteOrder.LITTLE_ENDIAN);
        CityHash128 checksum = new CityHash128(fields.getLong(), fields.getLong());
        byte method = fields.get();
        if (method != LZ4 && method != ZSTD && method != STORED) {
            throw new PenstockException(
                    UNKNOWN_COMPRESSION_METHOD,
                    "A block of the request has the method 0x%02x, which is not LZ4, zstd or none. Over HTTP, leave out decompress=1 if the body is not in ClickHouse's blocks"
                            .formatted(method));
        }
        int payloadBytes = size(fields, HEADER_BYTES);
        int contentBytes = size(fields, 0);
        byte[] payload = whole(blocks.readNBytes(payloadBytes), payloadBytes);
        byte[] checked = ByteBuffer.allocate(HEADER_BYTES + payloadBytes)
                .put(head, CHECKSUM_BYTES, HEADER_BYTES)
                .put(payload)
                .array();
        if (!CityHash128.of(checked, 0, checked.length).equals(checksum)) {
            throw new PenstockException(
                    CHECKSUM_DOESNT_MATCH,
                    "A compressed block of the request does not match its checksum. Send it again");
        }
        try {
            byte[] content = method == STORED
                    ? payload
                    : method == LZ4 ? lz4(payload, contentBytes) : zstd(payload, contentBytes);
            if (content.length != contentBytes) {
                throw new IOException("it does not hold the %d bytes that it declares".formatted(contentBytes));
            }
            return content;
        } catch (IOException | LZ4Exception e) {
            throw new PenstockException(
                    CANNOT_DECOMPRESS, "Cannot decompress a block of the request: " + e.getMessage(), e);
        }
    }

    private static int size(ByteBuffer fields, int overhead) {
        long size = Integer.toUnsignedLong(fields.getInt()) - overhead;
        if (size < 0 || size > MAXIMUM_MEBIBYTES << 20) {
            throw new PenstockException(
                    TOO_LARGE_SIZE_COMPRESSED,
                    "A compressed block of the request declares %d bytes, and the limit is %d MiB. Send smaller blocks"
                            .formatted(size, MAXIMUM_MEBIBYTES));
        }
        return (int) size;
    }

    private static byte[] whole(byte[] read, int length) {
        if (read.length < length) {
            throw new PenstockException(
                    CANNOT_READ_ALL_DATA,
                    "The request ends within a compressed block. Over HTTP, leave out decompress=1 if the body is not in ClickHouse's blocks");
        }
        return read;
    }

    /**
     * Allocates no more than the payload can expand to, whatever size it declares. The safe decompressor checks bounds,
     * as untrusted data needs.
     */
    private static byte[] lz4(byte[] payload, int contentBytes) {
        return LZ4Factory.safeInstance().safeDecompressor().decompress(payload, (int)
                Math.min(contentBytes, (long) LZ4_HIGHEST_RATIO * payload.length));
    }

    private static byte[] zstd(byte[] payload, int contentBytes) throws IOException {
        try (InputStream content = new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(payload))) {
            return content.readNBytes(contentBytes + 1);
        }
    }
}
