package dev.penstock.internal.table.index;

import dev.penstock.internal.parts.parquet.IndexDirectory;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Some bytes of an index in an open file. A few small ranges are read one by one, and after that the whole piece is. */
final class IndexByteRange {
    static final int CHECKSUM_BYTES = Integer.BYTES;
    private static final int BYTES_WORTH_A_READ = 4096;

    private final RandomAccessFile file;
    private final IndexDirectory.Extent extent;
    private byte @Nullable [] whole;
    private int reads;

    IndexByteRange(RandomAccessFile file, IndexDirectory.Extent extent) {
        this.file = file;
        this.extent = extent;
    }

    /** Puts the checksum of the rest of a range into its last bytes. */
    static void seal(byte[] bytes, int from, int to) {
        ByteBuffer.wrap(bytes).putInt(to - CHECKSUM_BYTES, checksum(bytes, from, to));
    }

    private static int checksum(byte[] bytes, int from, int to) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, from, to - from - CHECKSUM_BYTES);
        return (int) checksum.getValue();
    }

    int length() {
        return extent.length();
    }

    /** A range that was sealed, or null if it is damaged. */
    byte @Nullable [] read(int from, int to) throws IOException {
        if (whole == null && ++reads > length() / BYTES_WORTH_A_READ) {
            whole = readFile(0, length());
        }
        byte[] bytes = whole == null ? readFile(from, to) : Arrays.copyOfRange(whole, from, to);
        return ByteBuffer.wrap(bytes).getInt(bytes.length - CHECKSUM_BYTES) == checksum(bytes, 0, bytes.length)
                ? bytes
                : null;
    }

    private byte[] readFile(int from, int to) throws IOException {
        byte[] bytes = new byte[to - from];
        file.seek(extent.offset() + from);
        file.readFully(bytes);
        return bytes;
    }
}
