package dev.penstock.internal.table.index;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import java.util.concurrent.ThreadLocalRandom;

/** Hashes the values of a column that is neither Nullable nor a container. */
record IndexValueHasher(Hasher64 hasher) {
    /** Stored filters hold these hashes, so they must never change. */
    static final IndexValueHasher STORED = new IndexValueHasher(Hashing.xxh3_64());

    /** For telling values apart by their hashes alone. Nobody can choose data so that two of these collide. */
    static IndexValueHasher unpredictable() {
        return new IndexValueHasher(
                Hashing.komihash5_0(ThreadLocalRandom.current().nextLong()));
    }

    long of(byte[] bytes, int from, int to) {
        return hasher.hashBytesToLong(bytes, from, to - from);
    }

    /** Equal values have the same hash, the two zeros of a float too. */
    long of(Column values, int row) {
        return values instanceof DoubleColumn floats && floats.getDouble(row) == 0
                ? hasher.hashLongToLong(0)
                : ofBits(values, row);
    }

    long ofBits(Column values, int row) {
        if (values instanceof BytesColumn strings) {
            return of(strings.data(), strings.start(row), strings.end(row));
        }
        if (values instanceof Bits128Column wide) {
            return hasher.hashLongLongToLong(wide.high(row), wide.low(row));
        }
        return hasher.hashLongToLong(
                values instanceof DoubleColumn floats
                        ? Double.doubleToLongBits(floats.getDouble(row))
                        : ((LongColumn) values).getLong(row));
    }
}
