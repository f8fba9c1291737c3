package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.RowSlots;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Takes single values from a {@link NativeColumn}, in the type that they were sent in. */
final class NativeValueReader {
    private final Type type;
    private final NativeColumn column;
    private final ColumnSlot slot;
    private @Nullable IntConsumer reader;

    NativeValueReader(Type type, NativeColumn column) {
        this.type = type;
        this.column = column;
        this.slot = new ColumnSlot("value", type, true);
    }

    Type type() {
        return type;
    }

    NativeColumn column() {
        return column;
    }

    /** Boxed as {@link Column} describes. */
    @Nullable
    Object get(int index, RowSlots destination) {
        reader = reader == null ? column.reader(slot, destination) : reader;
        slot.column().truncate(0);
        reader.accept(index);
        return slot.column().get(0);
    }
}
