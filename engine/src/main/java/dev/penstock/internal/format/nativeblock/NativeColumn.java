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
    /** Moves past so many values, checks that they are laid out soundly, and notes where they are. */
    void locate(BinaryInput data, int count);

    /** Adds the value at an index, of those located last, to a slot. */
    IntConsumer reader(ColumnSlot target, RowSlots destination);
}
