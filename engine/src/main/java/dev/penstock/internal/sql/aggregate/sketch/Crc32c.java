package dev.penstock.internal.sql.aggregate.sketch;

import dev.penstock.internal.base.hash.NumberHashing;
import java.util.zip.CRC32C;

/** CRC-32C as ClickHouse's hash tables use it, which is without the standard's last inversion. */
public final class Crc32c {
    private Crc32c() {}

    public static int of(long number) {
        return of(NumberHashing.bytes(number));
    }

    /** Of at least eight bytes, read in whole words. The last word may overlap the one before it. */
    public static int of(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, (bytes.length - 1) / Long.BYTES * Long.BYTES);
        crc.update(bytes, bytes.length - Long.BYTES, Long.BYTES);
        return ~(int) crc.getValue();
    }
}
