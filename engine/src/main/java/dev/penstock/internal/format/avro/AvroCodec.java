package dev.penstock.internal.format.avro;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.hash.Hashing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.xerial.snappy.Snappy;

/** How the blocks of a container file are compressed. */
enum AvroCodec {
    NULL,
    DEFLATE,
    SNAPPY,
    ZSTANDARD;

    /** The window that zstd's highest ordinary level uses is 8 MiB. */
    private static final int LARGEST_WINDOW_LOG = 24;

    static Optional<AvroCodec> named(String name) {
        return Arrays.stream(values())
                .filter(codec -> codec.spelling().equals(name))
                .findFirst();
    }

    String spelling() {
        return name().toLowerCase(Locale.ROOT);
    }

    byte[] compress(byte[] data) throws IOException {
        return switch (this) {
            case NULL -> data;
            case DEFLATE -> deflate(data);
            case SNAPPY -> {
                byte[] packed = Snappy.compress(data);
                yield ByteBuffer.allocate(packed.length + Integer.BYTES)
                        .put(packed)
                        .putInt(checksum(data))
                        .array();
            }
            case ZSTANDARD -> Zstd.compress(data);
        };
    }

    /** The data, unless it is longer than a limit. Memory is taken only for what the block really holds. */
    Optional<byte[]> decompress(byte[] bytes, int from, int length, int limit) throws IOException {
        InputStream packed = new ByteArrayInputStream(bytes, from, length);
        return switch (this) {
            case NULL -> read(packed, limit);
            case DEFLATE -> {
                Inflater inflater = new Inflater(true);
                try {
                    yield read(new InflaterInputStream(packed, inflater), limit);
                } finally {
                    inflater.end();
                }
            }
            case SNAPPY -> unsnap(bytes, from, length - Integer.BYTES, limit);
            case ZSTANDARD -> {
                try (ZstdInputStreamNoFinalizer stream = new ZstdInputStreamNoFinalizer(packed)) {
                    yield read(stream.setLongMax(LARGEST_WINDOW_LOG), limit);
                }
            }
        };
    }

    private static Optional<byte[]> read(InputStream stream, int limit) throws IOException {
        byte[] data = stream.readNBytes(limit);
        return stream.read() < 0 ? Optional.of(data) : Optional.empty();
    }

    private static byte[] deflate(byte[] data) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
        try (OutputStream stream = new DeflaterOutputStream(packed, deflater)) {
            stream.write(data);
        } finally {
            deflater.end();
        }
        return packed.toByteArray();
    }

    private static Optional<byte[]> unsnap(byte[] bytes, int from, int length, int limit) throws IOException {
        if (length <= 0 || !Snappy.isValidCompressedBuffer(bytes, from, length)) {
            throw new IOException("it is damaged");
        }
        int size = Snappy.uncompressedLength(bytes, from, length);
        if (size < 0 || size > limit) {
            return Optional.empty();
        }
        byte[] data = new byte[size];
        Snappy.uncompress(bytes, from, length, data, 0);
        if (ByteBuffer.wrap(bytes).getInt(from + length) != checksum(data)) {
            throw new IOException("its checksum is wrong");
        }
        return Optional.of(data);
    }

    private static int checksum(byte[] data) {
        return Hashing.crc32().hashBytes(data).asInt();
    }
}
