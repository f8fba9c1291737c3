package dev.penstock.internal.format.binary;

import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.StepDecoder;
import dev.penstock.internal.format.input.StepLimit;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.Cursor;
import java.util.List;

/**
 * The base class of the decoders of binary formats. Nothing marks where their rows start, so a bad row cannot be
 * skipped.
 */
public abstract class BinaryDecoder extends StepDecoder {
    protected final Destination destination;
    private final BinaryInput data;

    protected BinaryDecoder(List<InputField> fields, Settings settings) {
        this(fields, settings, StepLimit.ROW);
    }

    protected BinaryDecoder(List<InputField> fields, Settings settings, StepLimit limit) {
        super(fields, settings, limit);
        data = new BinaryInput(input, limit);
        destination = new Destination(rows, settings);
    }

    /** Reads one row, or something else such as a header. There is a byte to read, unless something is due. */
    protected abstract void step(BinaryInput data);

    @Override
    protected void begin(boolean message) {}

    @Override
    protected final boolean step() {
        if (!isStepDue() && input.peek() == Cursor.END) {
            return false;
        }
        destination.followBlock();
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
        rows.claimAll();
        reader.read(source);
        rows.endRow();
    }

    @Override
    protected final boolean skipBadRow(int stepFrom) {
        return false;
    }
}
