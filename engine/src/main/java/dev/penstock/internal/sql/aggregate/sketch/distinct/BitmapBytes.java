package dev.penstock.internal.sql.aggregate.sketch.distinct;

import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import org.roaringbitmap.RoaringBitmap;

/**
 * ClickHouse's bytes of a {@link Bitmap}: a flag, and then a list of a few numbers, or the length and the bytes of Roaring's
 * format. That format has 32 bits for narrower types too, with the sign extended.
 */
public record BitmapBytes(IntegerType type) {
    private static final int MOST_LISTED = 32;

    public void read(Bitmap bitmap, BinaryInput input) {
        if (!ValueCodec.readFlag(input)) {
            for (int left = ValueCodec.atMost(input.varint(), MOST_LISTED); left > 0; left--) {
                bitmap.add(input.littleEndian(type.bits() / Byte.SIZE));
            }
            return;
        }
        int from = input.skip(input.varint());
        BinaryInput content = new BinaryInput();
        content.reset(input.bytes(), from, input.position());
        if (type.bits() == Long.SIZE) {
            for (int left = content.require(content.littleEndianLong()); left > 0; left--) {
                bitmap.apply(Bitmap.Operation.OR, content.littleEndianInt(), readRoaring(content));
            }
        } else if (type.bits() == Integer.SIZE) {
            bitmap.apply(Bitmap.Operation.OR, 0, readRoaring(content));
        } else {
            RoaringBitmap numbers = readRoaring(content);
            ValueCodec.atMost(numbers.getLongCardinality(), 1 << type.bits());
            numbers.stream().forEach(number -> bitmap.add(number & Bitmap.mask(type)));
        }
    }

    /** The library allocates one container at a time, and fails where the bytes end. */
    private static RoaringBitmap readRoaring(BinaryInput input) {
        RoaringBitmap bitmap = new RoaringBitmap();
        ByteArrayInputStream bytes = new ByteArrayInputStream(input.bytes(), input.position(), input.remaining());
        boolean isValid;
        try {
            bitmap.deserialize(new DataInputStream(bytes));
            isValid = bitmap.validate();
        } catch (IOException | RuntimeException e) {
            isValid = false;
        }
        if (!isValid) {
            throw ValueCodec.damaged("is not a Roaring bitmap");
        }
        input.skip((long) input.remaining() - bytes.available());
        return bitmap;
    }

    public void write(Bitmap bitmap, BinaryOutput output) {
        if (bitmap.cardinality() <= MOST_LISTED) {
            output.write(0);
            output.varint(bitmap.cardinality());
            bitmap.numbers().forEach(number -> output.littleEndian(number, type.bits() / Byte.SIZE));
            return;
        }
        output.write(1);
        int start = output.size();
        if (type.bits() == Long.SIZE) {
            output.littleEndian(bitmap.buckets().size(), Long.BYTES);
            bitmap.buckets().forEach((high, lows) -> {
                output.littleEndian(high, Integer.BYTES);
                output.write(Bitmap.portable(lows));
            });
        } else if (type.bits() == Integer.SIZE) {
            output.write(Bitmap.portable(bitmap.buckets().firstEntry().getValue()));
        } else {
            output.write(Bitmap.portable(RoaringBitmap.bitmapOf(
                    bitmap.numbers().mapToInt(number -> (int) type.wrap(number)).toArray())));
        }
        output.insertVarint(start, (long) output.size() - start);
    }
}
