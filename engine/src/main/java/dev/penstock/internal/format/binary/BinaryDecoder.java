package dev.penstock.internal.format.binary;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.BufferedInputLimit;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.TextCursor;
import java.util.List;

/**
 * The base class of the decoders of binary formats. Nothing marks where their rows start, so a bad row cannot be
 * skipped.
 */
public abstract class BinaryDecoder extends IncrementalDecoder {
    protected final RowSlots rowSlots;
    private final BinaryInput data;

    protected BinaryDecoder(DecoderContext context) {
        this(context.fields(), context.settings(), BufferedInputLimit.ROW);
    }

    protected BinaryDecoder(List<InputField> fields, Settings settings, BufferedInputLimit limit) {
        this(fields, settings, limit, false);
    }

    /** @param takesAnyType whether the format holds aggregate states, Dynamic and Variant */
    protected BinaryDecoder(
            List<InputField> fields, Settings settings, BufferedInputLimit limit, boolean takesAnyType) {
        super(fields, settings, limit);
        data = new BinaryInput(input, limit);
        rowSlots = new RowSlots(rows, settings, takesAnyType);
    }

    /** Reads one row, or something else such as a header. There is a byte to read, unless something is due. */
    protected abstract void step(BinaryInput data);

    @Override
    protected void begin() {}

    @Override
    protected final boolean step() {
        if (!isStepDue() && input.peek() == TextCursor.END) {
            return false;
        }
        rowSlots.bindToCurrentBlock();
        data.reset(input.bytes(), input.position(), input.end());
        step(data);
        input.moveTo(data.position());
        return data.remaining() > 0 || !input.isComplete() || isStepDue();
    }

    /** For a format whose row is the whole input: returns only once all of it is at hand. */
    protected final void awaitEnd() {
        input.peekAt(input.end());
    }

    /** Reads a row with a reader that fills every slot. */
    protected final void readRow(BinaryReader reader, BinaryInput source) {
        rows.markAllSet();
        reader.read(source);
        rows.endRow();
    }
}
