package dev.penstock.internal.format.compression;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.penstock.PenstockException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorOutputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

/** A way to compress a whole stream of bytes. */
public enum Compression {
    NONE,
    ZSTD,
    LZ4,
    GZIP,
    DEFLATE,
    BZ2,
    XZ;

    /** Enough for the highest preset of the xz program. A file's header could otherwise ask for gigabytes. */
    private static final int XZ_MEMORY_KIBIBYTES = 80 << 10;

    /** Takes a method's name or a file's extension, in any case. Empty if the word means no compression that ClickHouse knows. */
    public static Optional<Compression> named(String word) {
        return Optional.ofNullable(
                switch (word.toLowerCase(Locale.ROOT)) {
                    case "none" -> NONE;
                    case "zstd", "zst" -> ZSTD;
                    case "lz4" -> LZ4;
                    case "gzip", "gz" -> GZIP;
                    case "deflate" -> DEFLATE;
                    case "bz2" -> BZ2;
                    case "xz", "lzma" -> XZ;
                    case "br", "brotli", "snappy" -> throw PenstockException.unsupported("The compression " + word);
                    default -> null;
                });
    }

    /** The stream fails, and never just ends, on data that is cut short or that has more after its last frame. */
    public InputStream decompressing(InputStream data) throws IOException {
        return switch (this) {
            case NONE -> data;
            case ZSTD -> new ZstdInputStreamNoFinalizer(data);
            case LZ4 -> new Lz4FrameReader(data);
            case GZIP ->
                GzipCompressorInputStream.builder()
                        .setInputStream(data)
                        .setDecompressConcatenated(true)
                        .get();
            case DEFLATE -> new StrictInflater(data);
            case BZ2 -> new BZip2CompressorInputStream(data, true);
            case XZ -> new XZInputStream(data, XZ_MEMORY_KIBIBYTES);
        };
    }

    /** The level runs from 1, the fastest, to 9. LZ4 has only one. */
    public OutputStream compressing(OutputStream output, int level) throws IOException {
        return switch (this) {
            case NONE -> output;
            case ZSTD -> new ZstdOutputStreamNoFinalizer(output, level);
            case LZ4 -> new LZ4FrameOutputStream(output, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
            case GZIP -> {
                GzipParameters parameters = new GzipParameters();
                parameters.setCompressionLevel(level);
                yield new GzipCompressorOutputStream(output, parameters);
            }
            case DEFLATE -> {
                DeflateParameters parameters = new DeflateParameters();
                parameters.setCompressionLevel(level);
                yield new DeflateCompressorOutputStream(output, parameters);
            }
            case BZ2 -> new BZip2CompressorOutputStream(output, level);
            case XZ -> new XZOutputStream(output, new LZMA2Options(level));
        };
    }

    /** Whether two streams, one after the other, are a stream too. */
    public boolean isAppendable() {
        return this != DEFLATE;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static final class StrictInflater extends InflaterInputStream {
        StrictInflater(InputStream data) {
            super(data);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            int count = super.read(target, offset, length);
            if (count < 0 && (!inf.finished() || inf.getRemaining() > 0 || in.read() >= 0)) {
                throw new IOException("It is not exactly one zlib stream");
            }
            return count;
        }
    }
}
