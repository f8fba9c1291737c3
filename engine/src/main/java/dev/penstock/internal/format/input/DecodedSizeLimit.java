package dev.penstock.internal.format.input;

import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.util.function.LongSupplier;

/**
 * Limits the memory that one message, or one row of a stream, may take once it is decoded. The size of the input is no
 * limit by itself, because one byte may stand for a wide row of defaults.
 *
 * <p>Measuring the columns is slow. So each row and each array element is charged an upper estimate of what it adds
 * beyond its own bytes, and the columns are measured only when the charges reach several MiB.
 */
public final class DecodedSizeLimit {
    /** The longest text that a schema may give a value, as the name of an enum's constant or as a default. */
    public static final int LONGEST_CONSTANT_BYTES = 1024;

    private static final int MESSAGE_MEBIBYTES = 64;
    private static final int STREAM_ROW_MEBIBYTES = 256;
    private static final long BYTES_BETWEEN_MEASURES = 8 << 20;
    private static final long BYTES_BETWEEN_CHARGES = 256 << 10;
    private static final long UNMEASURED = -1;

    private final LongSupplier sizeBytes;
    private long bytesUntilMeasure = BYTES_BETWEEN_MEASURES;
    private long firstSize = UNMEASURED;
    private boolean message;
    private boolean exceeded;

    DecodedSizeLimit(LongSupplier sizeBytes) {
        this.sizeBytes = sizeBytes;
    }

    /** The most that a value adds, apart from the elements of its arrays and the text that it copies from the input. */
    static long width(Type type) {
        Type bare = type.bare();
        return bare instanceof TupleType tuple
                ? tuple.elements().stream().mapToLong(DecodedSizeLimit::width).sum()
                : Math.max(LONGEST_CONSTANT_BYTES, bare instanceof FixedStringType fixed ? fixed.length() : 0);
    }

    /** Makes the arrays in a column charge for the elements that are added to them. */
    void watch(Column column, Type type) {
        Type bare = type.bare();
        Column values = column instanceof NullableColumn nullable ? nullable.values() : column;
        if (values instanceof TupleColumn parts && bare instanceof TupleType tuple) {
            for (int i = 0; i < parts.elements().size(); i++) {
                watch(parts.elements().get(i), tuple.elements().get(i));
            }
        } else if (values instanceof ArrayColumn array && bare.isContainer()) {
            Type element = Types.element(bare);
            long width = width(element);
            int count = (int) Math.max(1, BYTES_BETWEEN_CHARGES / width);
            array.watchEvery(count, () -> charge(count * width));
            watch(array.elements(), element);
        }
    }

    /** Starts on a message, or else on a row of a stream. */
    void reset(boolean message) {
        this.message = message;
        firstSize = UNMEASURED;
        exceeded = false;
    }

    void charge(long bytes) {
        bytesUntilMeasure -= bytes;
        if (bytesUntilMeasure < 0) {
            measure();
        }
    }

    boolean wasMeasured() {
        return firstSize != UNMEASURED;
    }

    boolean isExceeded() {
        return exceeded;
    }

    private void measure() {
        bytesUntilMeasure = BYTES_BETWEEN_MEASURES;
        int mebibytes = message ? MESSAGE_MEBIBYTES : STREAM_ROW_MEBIBYTES;
        if (!wasMeasured()) {
            firstSize = sizeBytes.getAsLong();
        } else if (sizeBytes.getAsLong() - firstSize > (long) mebibytes << 20) {
            exceeded = true;
            throw new DataException(
                    LIMIT_EXCEEDED,
                    "The %s takes more than the limit of %d MiB once it is decoded. Write smaller ones"
                            .formatted(message ? "message" : "row", mebibytes));
        }
    }
}
