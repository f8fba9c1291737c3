package dev.penstock.internal.format.binary;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.input.RowBuffer;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.spi.SqlQuoting;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link ColumnSlot}s into which a binary decoder reads its rows, with the converters and the handling of NULL and
 * defaults that the settings ask for.
 */
public final class RowSlots {
    private final RowBuffer rows;
    private final Settings settings;
    private final List<ColumnSlot> slots;
    private @Nullable Column firstBound;

    RowSlots(RowBuffer rows, Settings settings, boolean takesAnyType) {
        this.rows = rows;
        this.settings = settings;
        slots = rows.fields().stream()
                .map(field -> new ColumnSlot(field.name(), field.type(), takesAnyType))
                .toList();
    }

    void bindToCurrentBlock() {
        if (!slots.isEmpty() && rows.column(0) != firstBound) {
            ColumnSlot.bind(slots, rows::column);
            firstBound = rows.column(0);
        }
    }

    public List<ColumnSlot> slots() {
        return slots;
    }

    public Settings settings() {
        return settings;
    }

    public NumberAppender numbers(ColumnSlot slot) {
        return new NumberAppender(slot, settings);
    }

    /** Reads a value's text, for {@link ColumnSlot#values}. */
    public ValueParser parser(ColumnSlot slot) {
        return ValueParsers.forInput(slot.type(), settings);
    }

    /** Gives a slot the value of one that the data leaves out. */
    public BinaryReader defaultValue(ColumnSlot slot) {
        int field = slots.indexOf(slot);
        Object value = DefaultValues.of(slot.declared());
        return field < 0 ? input -> slot.column().append(value) : input -> rows.omit(field);
    }

    /** Ends the reader of a row with the defaults of the fields that have no position in it. */
    public BinaryReader withDefaults(ReaderSequence row, int[] fields) {
        BitSet given = FieldPositions.named(fields);
        for (int field = given.nextClearBit(0); field < slots.size(); field = given.nextClearBit(field + 1)) {
            row.add(defaultValue(slots.get(field)), null);
        }
        return row;
    }

    /** Gives a slot what a NULL in the data becomes. */
    public BinaryReader nullValue(ColumnSlot slot) {
        int field = slots.indexOf(slot);
        Consumer<Column> value = ValueParsers.forNull(slot.declared(), settings);
        return field < 0 ? input -> value.accept(slot.column()) : input -> rows.addNull(field);
    }

    /** The error, naming the slot if it is a whole column or an element of a tuple. */
    public DataException withSlotName(ColumnSlot slot, DataException error) {
        int field = slots.indexOf(slot);
        return field < 0 ? error.within("Element " + SqlQuoting.name(slot.name())) : rows.withColumnName(field, error);
    }
}
