package dev.penstock.internal.parts.parquet.encoding;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.parquet.format.Encoding;

/** Writes and reads the values of a page, given in the form that {@link PhysicalType} makes of them. */
public final class PageEncodings {
    private PageEncodings() {}

    /** For values that are not taken from a dictionary. Most releases of Iceberg's reader for Spark refuse deltas. */
    public static Encoding directFor(PhysicalType storage) {
        if (storage.layout() == PartLayout.ICEBERG) {
            return Encoding.PLAIN;
        }
        return switch (storage.physical()) {
            case INT32, INT64 -> Encoding.DELTA_BINARY_PACKED;
            case BYTE_ARRAY -> Encoding.DELTA_LENGTH_BYTE_ARRAY;
            default -> Encoding.PLAIN;
        };
    }

    public static void write(Column values, PhysicalType storage, Encoding encoding, BinaryOutput sink) {
        if (values instanceof BytesColumn strings) {
            write(strings, storage, encoding, sink);
            return;
        }
        LongColumn numbers = (LongColumn) values;
        if (encoding == Encoding.DELTA_BINARY_PACKED) {
            DeltaEncoding.write(numbers, storage.widthBytes() == Integer.BYTES, sink);
        } else if (storage.isBits()) {
            long[] bits = IntStream.range(0, numbers.size())
                    .mapToLong(numbers::getLong)
                    .toArray();
            BitPacking.write(bits, 0, bits.length, wholeBytes(bits.length), 1, sink);
        } else if (storage.isUnsignedDecimal()) {
            for (int row = 0; row < numbers.size(); row++) {
                sink.write(0);
                sink.littleEndian(Long.reverseBytes(numbers.getLong(row)), Long.BYTES);
            }
        } else {
            int widthBytes = storage.widthBytes();
            for (int row = 0; row < numbers.size(); row++) {
                sink.littleEndian(numbers.getLong(row), widthBytes);
            }
        }
    }

    private static void write(BytesColumn strings, PhysicalType storage, Encoding encoding, BinaryOutput sink) {
        if (encoding == Encoding.PLAIN && storage.widthBytes() == 0) {
            for (int row = 0; row < strings.size(); row++) {
                sink.littleEndian(strings.end(row) - strings.start(row), Integer.BYTES);
                sink.write(strings.data(), strings.start(row), strings.end(row));
            }
            return;
        }
        if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY) {
            long[] lengths = new long[strings.size()];
            for (int row = 0; row < lengths.length; row++) {
                lengths[row] = (long) strings.end(row) - strings.start(row);
            }
            DeltaEncoding.write(new LongColumn(lengths), true, sink);
        }
        sink.write(strings.data(), 0, strings.start(strings.size()));
    }

    public static Column read(BinaryInput source, int count, PhysicalType storage, Encoding encoding) {
        if (encoding == Encoding.DELTA_BINARY_PACKED) {
            return new LongColumn(DeltaEncoding.read(source));
        }
        if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY) {
            return strings(source, DeltaEncoding.read(source));
        }
        long[] numbers = new long[count];
        int widthBytes = storage.widthBytes();
        if (storage.isBits()) {
            BitPacking.read(source, numbers, 0, count, wholeBytes(count), 1);
        } else if (storage.isUnsignedDecimal()) {
            for (int row = 0; row < count; row++) {
                source.skip(1);
                numbers[row] = Long.reverseBytes(source.littleEndianLong());
            }
        } else if (widthBytes > Long.BYTES) {
            Arrays.fill(numbers, widthBytes);
            return strings(source, numbers);
        } else if (widthBytes == 0) {
            return plainStrings(source, count);
        } else {
            Arrays.setAll(
                    numbers, row -> widthBytes == Long.BYTES ? source.littleEndianLong() : source.littleEndianInt());
        }
        return new LongColumn(numbers);
    }

    private static BytesColumn strings(BinaryInput source, long[] lengths) {
        int[] starts = new int[lengths.length + 1];
        for (int row = 0; row < lengths.length; row++) {
            starts[row + 1] = starts[row] + (int) lengths[row];
        }
        int from = source.skip(starts[lengths.length]);
        return BytesColumn.of(Arrays.copyOfRange(source.bytes(), from, from + starts[lengths.length]), starts);
    }

    private static BytesColumn plainStrings(BinaryInput source, int count) {
        BytesColumn strings = BytesColumn.withCapacity(count, source.remaining() - Integer.BYTES * count);
        for (int row = 0; row < count; row++) {
            strings.add(source.bytes(), source.skip(source.littleEndianInt()), source.position());
        }
        return strings;
    }

    private static int wholeBytes(int bits) {
        return (bits + Byte.SIZE - 1) / Byte.SIZE * Byte.SIZE;
    }
}
