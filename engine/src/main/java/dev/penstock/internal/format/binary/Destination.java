package dev.penstock.internal.format.binary;

import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.Defaults;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.input.Rows;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.ValueParser;
import dev.penstock.internal.text.ValueParsers;
import dev.penstock.internal.type.Quoting;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Slot}s into which a binary decoder reads its rows, with the converters and the handling of NULL and
 * defaults that the settings ask for.
 */
public final class Destination {
    private final Rows rows;
    private final Settings settings;
    private final List<Slot> slots;
    private @Nullable Column firstBound;

    Destination(Rows rows, Settings settings) {
        this.rows = rows;
        this.settings = settings;
        slots = rows.fields().stream()
                .map(field -> new Slot(field.name(), field.type()))
                .toList();
    }

    void followBlock() {
        if (!slots.isEmpty() && rows.column(0) != firstBound) {
            Slot.bind(slots, rows::column);
            firstBound = rows.column(0);
        }
    }

    public List<Slot> slots() {
        return slots;
    }

    public Settings settings() {
        return settings;
    }

    public NumberSink numbers(Slot slot) {
        return new NumberSink(slot, settings);
    }

    /** Reads a value's text, for {@link Slot#values}. */
    public ValueParser parser(Slot slot) {
        return ValueParsers.forInput(slot.type(), settings);
    }

    /** Gives a slot the value of one that the data leaves out. */
    public BinaryReader omission(Slot slot) {
        int field = slots.indexOf(slot);
        Object value = Defaults.of(slot.declared());
        return field < 0 ? input -> slot.column().append(value) : input -> rows.omit(field);
    }

    /** Gives a slot what a NULL in the data becomes. */
    public BinaryReader nullValue(Slot slot) {
        int field = slots.indexOf(slot);
        Consumer<Column> value = ValueParsers.forNull(slot.declared(), settings);
        return field < 0 ? input -> value.accept(slot.column()) : input -> rows.addNull(field);
    }

    /** The error, naming the slot if it is a whole column or an element of a tuple. */
    public DataException blame(Slot slot, DataException error) {
        int field = slots.indexOf(slot);
        return field < 0 ? error.within("Element " + Quoting.name(slot.name())) : rows.blame(field, error);
    }
}
