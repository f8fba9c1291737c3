package dev.penstock.spi;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.CRC32C;

/**
 * A file's size and checksum, by which a damaged copy is recognised.
 *
 * @param checksum CRC-32C
 */
public record FileChecksum(long sizeBytes, long checksum) {
    public static FileChecksum copy(InputStream input, OutputStream output) throws IOException {
        CRC32C checksum = new CRC32C();
        byte[] buffer = new byte[64 << 10];
        long size = 0;
        for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
            checksum.update(buffer, 0, count);
            output.write(buffer, 0, count);
            size += count;
        }
        return new FileChecksum(size, checksum.getValue());
    }
}
