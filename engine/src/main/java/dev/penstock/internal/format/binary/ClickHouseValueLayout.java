package dev.penstock.internal.format.binary;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import java.math.BigInteger;

/** Columns of bare scalars as ClickHouse holds them in memory.  */
public final class ClickHouseValueLayout {
    private ClickHouseValueLayout() {}

    /** The bits of integers or floats. Those above the type's width may be set too. */
    public static LongColumn bits(Type type, Column column) {
        if (!(column instanceof DoubleColumn doubles)) {
            return (LongColumn) column;
        }
        return LongColumn.of(
                column.size(),
                row -> type == FLOAT32
                        ? Float.floatToRawIntBits((float) doubles.getDouble(row))
                        : Double.doubleToRawLongBits(doubles.getDouble(row)));
    }

    public static BytesColumn bytes(Type type, Column column) {
        if (type.isText()) {
            return (BytesColumn) column;
        }
        int rowCount = column.size();
        int width = FixedWidthValues.width(type);
        // Values are written as whole words, and the next value overwrites the excess.
        byte[] data = new byte[rowCount * width + 2 * Long.BYTES];
        if (column instanceof BytesColumn wideNumbers) {
            for (int row = 0; row < rowCount; row++) {
                BigInteger number = UnscaledValues.of(type, wideNumbers, row);
                for (int at = 0; at < width; at += Long.BYTES) {
                    LittleEndianWords.set(
                            data,
                            row * width + at,
                            number.shiftRight(Byte.SIZE * at).longValue());
                }
            }
        } else if (column instanceof Bits128Column values) {
            for (int row = 0; row < rowCount; row++) {
                write(type, values.high(row), values.low(row), data, row * width);
            }
        } else {
            LongColumn bits = bits(type, column);
            for (int row = 0; row < rowCount; row++) {
                LittleEndianWords.set(data, row * width, bits.getLong(row));
            }
        }
        return BytesColumn.ofWidth(data, width, rowCount);
    }

    /** The UUIDs or IPv6 addresses that lie in values of 16 bytes. */
    public static Bits128Column bits128(Type type, BytesColumn values) {
        long[] highs = new long[values.size()];
        long[] lows = new long[values.size()];
        for (int row = 0; row < highs.length; row++) {
            long high = LittleEndianWords.get(values.data(), values.start(row));
            long low = LittleEndianWords.get(values.data(), values.start(row) + Long.BYTES);
            highs[row] = type == SimpleType.UUID ? high : Long.reverseBytes(high);
            lows[row] = type == SimpleType.UUID ? low : Long.reverseBytes(low);
        }
        return new Bits128Column(new LongColumn(highs), new LongColumn(lows));
    }

    private static void write(Type type, long high, long low, byte[] data, int at) {
        boolean isAddress = type == SimpleType.IPV6;
        boolean isUuid = type == SimpleType.UUID;
        LittleEndianWords.set(data, at, isAddress ? Long.reverseBytes(high) : isUuid ? high : low);
        LittleEndianWords.set(data, at + Long.BYTES, isAddress ? Long.reverseBytes(low) : isUuid ? low : high);
    }
}
