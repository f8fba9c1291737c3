package dev.penstock.server.http.encoding;

import dev.penstock.PenstockException;
import dev.penstock.internal.format.compression.Compression;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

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

    InputStream decompressing(InputStream data) throws IOException {
        return Compression.valueOf(name()).decompressing(data);
    }

    OutputStream compressing(OutputStream output) throws IOException {
        return Compression.valueOf(name()).compressing(output, FASTEST_LEVEL);
    }
}
