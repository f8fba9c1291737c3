package dev.penstock.internal.format.nativeblock;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.ReaderSequence;
import dev.penstock.internal.format.input.BufferedInputLimit;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.NameIndex;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;

/** Reads Native. One step finds the columns of a block, and each further step takes one row from them. */
public final class NativeDecoder extends BinaryDecoder {
    static final BufferedInputLimit BLOCK = new BufferedInputLimit("block", 256, "Send fewer rows in each block");

    /** What the keys of dictionaries and the names in prefixes may expand to in one message, or in one row of a stream. */
    private static final int REPEATED_MEBIBYTES = 128;

    private record IncomingColumn(String name, String typeName, NativeColumn values) {}

    private final NativeColumns nativeColumns;
    private final FieldPositions layout;

    /** Those of the last block, which the next one is likely to have too. */
    private List<IncomingColumn> columns = List.of();

    private BinaryReader rowReader = new ReaderSequence(rowSlots);
    private int row;
    private int blockRows;
    private long repeatedBytes;

    public NativeDecoder(DecoderContext context) {
        super(context.fields(), context.settings(), BLOCK, true);
        nativeColumns = new NativeColumns(context.expressions()::type, settings, this::countRepeated);
        layout = new FieldPositions(rows, settings);
    }

    @Override
    protected void begin() {
        row = 0;
        blockRows = 0;
        repeatedBytes = 0;
    }

    @Override
    protected boolean isStepDue() {
        return row < blockRows;
    }

    /** The input's buffer stays as it is until the next block is asked for, so a block can be read in place. */
    @Override
    protected void step(BinaryInput data) {
        if (!message) {
            repeatedBytes = 0;
        }
        if (isStepDue()) {
            readRow(rowReader, data);
            row++;
        } else {
            readBlock(data);
        }
    }

    private void readBlock(BinaryInput data) {
        int width = FieldPositions.checkWidth(data.require(data.varint()));
        int count = NativeColumns.valueCount(data, data.varint());
        nativeColumns.beginBlock();
        List<IncomingColumn> found = new ArrayList<>();
        for (int position = 0; position < width; position++) {
            found.add(readColumn(data, position, count));
        }
        if (count == 0) {
            return;
        }
        if (found.isEmpty() || !found.equals(columns)) {
            rowReader = rowReader(found);
            columns = found;
        }
        row = 0;
        blockRows = count;
    }

    private IncomingColumn readColumn(BinaryInput data, int position, int count) {
        String name = data.text(data.varint());
        String typeName = data.text(data.varint());
        try {
            IncomingColumn known = position < columns.size() ? columns.get(position) : null;
            IncomingColumn column = known != null
                            && known.name().equals(name)
                            && known.typeName().equals(typeName)
                    ? known
                    : new IncomingColumn(name, typeName, nativeColumns.of(nativeColumns.type(typeName)));
            column.values().locateWhole(data, count);
            return column;
        } catch (PenstockException e) {
            throw blame(name, e);
        }
    }

    private BinaryReader rowReader(List<IncomingColumn> found) {
        List<ColumnSlot> slots = rowSlots.slots();
        ReaderSequence sequence = new ReaderSequence(rowSlots);
        BitSet given = new BitSet();
        int[] fields = layout.match(found.stream().map(IncomingColumn::name).toList());
        for (int position = 0; position < fields.length; position++) {
            IncomingColumn column = found.get(position);
            int field = fields[position];
            if (field == NameIndex.ABSENT) {
                rows.skipUnknownField(column.name());
            } else if (given.get(field)) {
                throw rows.duplicateFieldError(field);
            } else {
                given.set(field);
                sequence.add(reader(column, slots.get(field)), slots.get(field));
            }
        }
        if (given.isEmpty()) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The block has none of the columns, only %s. Native matches them by name"
                            .formatted(Ascii.excerpt(
                                    found.stream().map(IncomingColumn::name).collect(Collectors.joining(", ")))));
        }
        return rowSlots.withDefaults(sequence, fields);
    }

    private BinaryReader reader(IncomingColumn column, ColumnSlot slot) {
        try {
            IntConsumer reader = column.values().reader(slot, rowSlots);
            return unused -> reader.accept(row);
        } catch (PenstockException e) {
            throw blame(column.name(), e);
        }
    }

    static DataException blame(String name, PenstockException error) {
        return new DataException(error.errorCode(), error.getMessage()).within("Column " + Ascii.excerpt(name));
    }

    private void countRepeated(int bytes) {
        repeatedBytes += bytes;
        if (repeatedBytes > REPEATED_MEBIBYTES << 20) {
            throw new DataException(
                    LIMIT_EXCEEDED,
                    "The LowCardinality, Dynamic and JSON values of the %s take more than the limit of %d MiB. Write smaller ones"
                            .formatted(message ? "message" : "row", REPEATED_MEBIBYTES));
        }
    }
}
