package dev.penstock.internal.format.binary;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.format.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;

/** Writes rows one after another, behind a header. Totals have no place in a binary format. */
public class BinaryEncoder implements Encoder {
    private static final int PIECE_BYTES = 64 << 10;

    protected final BinaryOutput pending = new BinaryOutput();
    protected final OutputStream output;
    private final List<ColumnSlot> slots;
    private final BinaryWriter writer;

    public BinaryEncoder(List<ColumnSlot> slots, BinaryWriter writer, OutputStream output) {
        this.slots = slots;
        this.writer = writer;
        this.output = output;
    }

    @Override
    public final void write(Block block) throws IOException {
        ColumnSlot.bind(slots, block::column);
        for (int row = 0; row < block.rowCount(); row++) {
            writer.write(row, pending);
            endRow();
        }
    }

    protected void endRow() throws IOException {
        if (pending.size() >= PIECE_BYTES) {
            pending.drainTo(output);
        }
    }

    @Override
    public void finish(Duration elapsed) throws IOException {
        pending.drainTo(output);
    }

    /** A subclass that writes a header, or counts rows, must override this. */
    @Override
    public boolean restart() {
        return true;
    }
}
