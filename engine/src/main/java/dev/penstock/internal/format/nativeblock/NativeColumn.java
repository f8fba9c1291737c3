package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.RowSlots;
import java.util.function.IntConsumer;

/**
 * A column of an incoming Native block, or a nested column such as an array's elements. Its values are read in place,
 * without a copy.
 */
interface NativeColumn {
    /** Reads what comes before the values of a block's column, such as the versions of its dictionaries. */
    default void readPrefix(BinaryInput data) {}

    /** Moves past so many values, checks that they are laid out soundly, and notes where they are. */
    void locate(BinaryInput data, int count);

    /** Reads all that follows the name and the type of a block's column. A block with no rows has no prefixes. */
    default void locateWhole(BinaryInput data, int count) {
        if (count > 0) {
            readPrefix(data);
            locate(data, count);
        }
    }

    /** Adds the value at an index, of those located last, to a slot. */
    IntConsumer reader(ColumnSlot target, RowSlots destination);
}
