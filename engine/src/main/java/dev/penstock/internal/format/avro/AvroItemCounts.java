package dev.penstock.internal.format.avro;

import static dev.penstock.spi.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryInput;

/**
 * Reads the item counts of Avro arrays, maps and blocks, and limits their total. The size of a message is no limit by
 * itself, because items may be compressed or take no bytes.
 */
final class AvroItemCounts {
    private static final int MAXIMUM_EMPTY = 65_536;
    private static final int MAXIMUM_ELEMENTS = 4 << 20;

    private long emptyItems;
    private long elements;

    /** Resets the totals, at the start of a message or of a row of a stream. */
    void reset() {
        emptyItems = 0;
        elements = 0;
    }

    /** Reads the item count of the next block of an array or a map, which is 0 at its end. */
    int nextBlockCount(BinaryInput input, boolean empty) {
        long count = input.zigzag();
        if (count < 0) {
            input.require(input.zigzag());
        }
        int admitted = checkCount(count < 0 ? -count : count, input, empty);
        elements += admitted;
        if (elements > MAXIMUM_ELEMENTS) {
            throw new DataException(
                    TOO_LARGE_ARRAY_SIZE,
                    "The arrays and maps have more than the limit of " + MAXIMUM_ELEMENTS + " elements");
        }
        return admitted;
    }

    int checkCount(long count, BinaryInput input, boolean empty) {
        if (!empty) {
            return input.require(count);
        }
        if (count < 0 || count > MAXIMUM_EMPTY - emptyItems) {
            throw new DataException(
                    TOO_LARGE_ARRAY_SIZE,
                    "The data declares more than the limit of " + MAXIMUM_EMPTY + " items that take no bytes");
        }
        emptyItems += count;
        return (int) count;
    }
}
