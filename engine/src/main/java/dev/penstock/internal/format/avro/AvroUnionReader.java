package dev.penstock.internal.format.avro;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import java.util.List;

/** Reads a union: the position of a branch, and then its value. */
final class AvroUnionReader implements BinaryReader {
    private final BinaryReader[] branches;

    AvroUnionReader(List<BinaryReader> branches) {
        this.branches = branches.toArray(BinaryReader[]::new);
    }

    /** Reads a position among the branches of a union or the symbols of an enum. */
    static int position(BinaryInput input, int count) {
        long position = input.zigzag();
        if (position < 0 || position >= count) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The data chooses number %d of a union or an enum of %d. It was not written with this schema"
                            .formatted(position, count));
        }
        return (int) position;
    }

    @Override
    public void read(BinaryInput input) {
        branches[position(input, branches.length)].read(input);
    }
}
