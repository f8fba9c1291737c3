package dev.penstock.internal.base.column;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A column of 128-bit values (Decimal, UUID or IPv6), each stored as a high and a low {@code long}. */
public final class Bits128Column implements Column {
    private final LongColumn highs;
    private final LongColumn lows;

    public Bits128Column() {
        this(new LongColumn(), new LongColumn());
    }

    /** Takes the columns over. */
    public Bits128Column(LongColumn highs, LongColumn lows) {
        this.highs = highs;
        this.lows = lows;
    }

    public void add(long high, long low) {
        highs.add(high);
        lows.add(low);
    }

    public long high(int row) {
        return highs.getLong(row);
    }

    public long low(int row) {
        return lows.getLong(row);
    }

    /** The column behind the low halves, not a copy. */
    public LongColumn lows() {
        return lows;
    }

    /** A view in which the high and the low halves have changed places. */
    public Bits128Column withHalvesSwapped() {
        return new Bits128Column(lows, highs);
    }

    public static BigInteger boxed(UUID id) {
        return new BigInteger(HexFormat.of().parseHex(id.toString().replace("-", "")));
    }

    @Override
    public int size() {
        return lows.size();
    }

    @Override
    public long sizeBytes() {
        return 2 * lows.sizeBytes();
    }

    @Override
    public BigInteger get(int row) {
        return new BigInteger(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(high(row))
                .putLong(low(row))
                .array());
    }

    @Override
    public void append(@Nullable Object value) {
        BigInteger number = (BigInteger) requireNonNull(value);
        add(number.shiftRight(Long.SIZE).longValue(), number.longValue());
    }

    @Override
    public void addAll(Column source, int from, int to) {
        highs.addAll(((Bits128Column) source).highs, from, to);
        lows.addAll(((Bits128Column) source).lows, from, to);
    }

    @Override
    public void expectGrowth(double factor) {
        highs.expectGrowth(factor);
        lows.expectGrowth(factor);
    }

    @Override
    public void truncate(int rows) {
        highs.truncate(rows);
        lows.truncate(rows);
    }

    @Override
    public Bits128Column take(int[] rows) {
        return new Bits128Column(highs.take(rows), lows.take(rows));
    }

    @Override
    public void digest(MessageDigest digest) {
        highs.digest(digest);
        lows.digest(digest);
    }
}
