package dev.penstock.server.http.encoding;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorOutputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;

/** HTTP's compressions, in the order that responses prefer them. */
public enum ContentCoding {
    ZSTD,
    LZ4,
    GZIP,
    DEFLATE;

    private static final int FASTEST_LEVEL = 1;

    /** The one that a Content-Encoding names. */
    public static Optional<ContentCoding> named(String header) {
        if (header.equalsIgnoreCase("identity")) {
            return Optional.empty();
        }
        return Optional.of(Arrays.stream(values())
                .filter(coding -> coding.token().equalsIgnoreCase(header))
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "Content-Encoding " + header + " is not supported. Use zstd, lz4, gzip or deflate")));
    }

    public static Optional<ContentCoding> preferredAmong(List<String> accepted) {
        return Arrays.stream(values())
                .filter(coding -> accepted.stream().anyMatch(coding.token()::equalsIgnoreCase))
                .findFirst();
    }

    public String token() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** It fails, and never just ends, on data that is cut short or that has more after its last frame. */
    InputStream decompressing(InputStream data) throws IOException {
        return switch (this) {
            case ZSTD -> new ZstdInputStreamNoFinalizer(data);
            case LZ4 -> new Lz4FrameReader(data);
            case GZIP ->
                GzipCompressorInputStream.builder()
                        .setInputStream(data)
                        .setDecompressConcatenated(true)
                        .get();
            case DEFLATE -> new StrictInflater(data);
        };
    }

    OutputStream compressing(OutputStream output) throws IOException {
        return switch (this) {
            case ZSTD -> new ZstdOutputStreamNoFinalizer(output, FASTEST_LEVEL);
            case LZ4 -> new LZ4FrameOutputStream(output, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
            case GZIP -> {
                GzipParameters parameters = new GzipParameters();
                parameters.setCompressionLevel(FASTEST_LEVEL);
                yield new GzipCompressorOutputStream(output, parameters);
            }
            case DEFLATE -> {
                DeflateParameters parameters = new DeflateParameters();
                parameters.setCompressionLevel(FASTEST_LEVEL);
                yield new DeflateCompressorOutputStream(output, parameters);
            }
        };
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
