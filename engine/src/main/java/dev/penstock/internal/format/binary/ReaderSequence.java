package dev.penstock.internal.format.binary;

import dev.penstock.internal.base.error.DataException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the readers of several slots in order, and adds the name of the slot to the error if one fails. */
public final class ReaderSequence implements BinaryReader {
    private final RowSlots destination;
    private final List<@Nullable ColumnSlot> blamed = new ArrayList<>();
    private BinaryReader[] readers = new BinaryReader[0];

    public ReaderSequence(RowSlots destination) {
        this.destination = destination;
    }

    /** A reader for each slot. */
    public static ReaderSequence of(
            List<ColumnSlot> slots, Function<ColumnSlot, BinaryReader> reader, RowSlots destination) {
        ReaderSequence sequence = new ReaderSequence(destination);
        slots.forEach(slot -> sequence.add(reader.apply(slot), slot));
        return sequence;
    }

    public void add(BinaryReader reader, @Nullable ColumnSlot slot) {
        if (blamed.size() == readers.length) {
            readers = Arrays.copyOf(readers, 2 * readers.length + 1);
        }
        readers[blamed.size()] = reader;
        blamed.add(slot);
    }

    @Override
    public void read(BinaryInput input) {
        int next = 0;
        try {
            for (int count = blamed.size(); next < count; next++) {
                readers[next].read(input);
            }
        } catch (DataException e) {
            ColumnSlot slot = blamed.get(next);
            throw slot == null ? e : destination.withSlotName(slot, e);
        }
    }
}
