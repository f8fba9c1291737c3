package dev.penstock.internal.parts.parquet.encoding;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.binary.BinaryOutput;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Statistics;

/** The minimum and maximum of a Parquet leaf column. Queries use these statistics to skip row groups and parts. */
public final class MinMaxStatistics {
    private static final int LONGEST_STRING_BYTES = 512;

    private final PhysicalType storage;
    private final BytesColumn strings = new BytesColumn();
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;
    private boolean hasLongString;

    public MinMaxStatistics(PhysicalType storage) {
        this.storage = storage;
    }

    public void add(Column stored) {
        if (stored instanceof LongColumn numbers) {
            add(numbers);
        } else if (stored.size() > 0 && !hasLongString) {
            BytesColumn found = of((BytesColumn) stored);
            hasLongString = Math.max(found.end(0), found.end(1) - found.end(0)) > LONGEST_STRING_BYTES;
            strings.addAll(found, 0, hasLongString ? 0 : 2);
        }
    }

    private void add(LongColumn numbers) {
        long negativeFlips = negativeFlips();
        long flips = flips();
        long low = least;
        long high = greatest;
        for (int row = 0; row < numbers.size(); row++) {
            long rank = rank(numbers.getLong(row), flips, negativeFlips);
            low = Math.min(low, rank);
            high = Math.max(high, rank);
        }
        least = low;
        greatest = high;
    }

    /** A signed number in the order of the type. It is its own inverse. */
    private static long rank(long stored, long flips, long negativeFlips) {
        return stored ^ flips ^ (stored >> (Long.SIZE - 1) & negativeFlips);
    }

    private long flips() {
        return storage.type() == IntegerType.UINT64 ? Long.MIN_VALUE : 0;
    }

    private long negativeFlips() {
        return storage.type() instanceof FloatType ? -1L >>> (Long.SIZE + 1 - Byte.SIZE * storage.widthBytes()) : 0;
    }

    /** The least, then the greatest. */
    private BytesColumn of(BytesColumn values) {
        long sign = storage.type().kind() == TypeKind.DECIMAL ? 0 : Long.MIN_VALUE;
        int low = 0;
        int high = 0;
        long lowPrefix = prefix(values, 0, sign);
        long highPrefix = lowPrefix;
        for (int row = 1; row < values.size(); row++) {
            long prefix = prefix(values, row, sign);
            if (prefix >= highPrefix && (prefix > highPrefix || compare(values, row, high) > 0)) {
                high = row;
                highPrefix = prefix;
            } else if (prefix <= lowPrefix && (prefix < lowPrefix || compare(values, row, low) < 0)) {
                low = row;
                lowPrefix = prefix;
            }
        }
        return values.take(new int[] {low, high});
    }

    /** The first eight bytes, padded with zeros, as a signed number in their order. It settles nearly all comparisons. */
    private static long prefix(BytesColumn values, int row, long sign) {
        byte[] data = values.data();
        int from = values.start(row);
        int length = values.length(row);
        long word = from <= data.length - Long.BYTES
                ? LittleEndianWords.get(data, from)
                : LittleEndianWords.get(Arrays.copyOfRange(data, from, from + Long.BYTES), 0);
        long kept = length >= Long.BYTES ? word : word & ((1L << (Byte.SIZE * length)) - 1);
        return Long.reverseBytes(kept) ^ sign;
    }

    /** For values with the same prefix. */
    private static int compare(BytesColumn values, int left, int right) {
        byte[] data = values.data();
        return Arrays.compareUnsigned(
                data, values.start(left), values.end(left), data, values.start(right), values.end(right));
    }

    public void add(MinMaxStatistics other) {
        hasLongString |= other.hasLongString;
        other.stored().ifPresent(this::add);
    }

    /** The least, then the greatest. Nothing if there is no value, or a string is too long to keep. */
    public Optional<Column> stored() {
        if (least <= greatest) {
            return Optional.of(new LongColumn(new long[] {stored(least), stored(greatest)}));
        }
        return strings.size() == 0 || hasLongString ? Optional.empty() : Optional.of(of(strings));
    }

    public Statistics toStatistics(long nullCount) {
        Statistics statistics = new Statistics().setNull_count(nullCount);
        stored().filter(this::areOrdered)
                .ifPresent(both -> statistics
                        .setMin_value(plain(both, 0))
                        .setMax_value(plain(both, 1))
                        .setIs_min_value_exact(true)
                        .setIs_max_value_exact(true));
        return statistics;
    }

    /**
     * A nan is in no order, and a reader would take the two zeros for one value. Iceberg's Java library compares UUIDs as signed
     * numbers, unlike Parquet, and would skip row groups that have a match.
     */
    private boolean areOrdered(Column both) {
        if (storage.type().kind() == TypeKind.UUID) {
            return storage.layout() == PartLayout.NATIVE;
        }
        return !(storage.fromStored(both) instanceof DoubleColumn floats) || floats.getDouble(0) < floats.getDouble(1);
    }

    private long stored(long rank) {
        return rank(rank, flips(), negativeFlips());
    }

    private byte[] plain(Column both, int row) {
        if (both instanceof BytesColumn texts) {
            return texts.get(row).array();
        }
        BinaryOutput bytes = new BinaryOutput();
        PageEncodings.write(both.take(new int[] {row}), storage, Encoding.PLAIN, bytes);
        return bytes.toByteArray();
    }

    /** Reads pairs of a least and a greatest value, as statistics have them, into bounds in the order that queries see. */
    public static Column bounds(PhysicalType storage, List<byte[]> pairs) {
        Column stored = storage.isBytes() ? new BytesColumn() : new LongColumn();
        for (byte[] plain : pairs) {
            if (storage.isBytes()) {
                stored.append(new Bytes(plain));
            } else if (storage.isUnsignedDecimal()) {
                stored.append(Long.reverseBytes(LittleEndianWords.get(plain, 1)));
            } else {
                stored.append(LittleEndianWords.get(Arrays.copyOf(plain, Long.BYTES), 0));
            }
        }
        return storage.type() instanceof EnumType type
                ? new EnumNames(type).bounds((BytesColumn) stored)
                : storage.fromStored(stored);
    }
}
