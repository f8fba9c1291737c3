package dev.penstock.internal.format.rowbinary;

import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;
import static dev.penstock.internal.type.SimpleType.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.Header;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.FixedWidth;
import dev.penstock.internal.format.binary.Sequence;
import dev.penstock.internal.format.binary.Slot;
import dev.penstock.internal.format.input.Layout;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.text.NameIndex;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Reads the RowBinary family. */
public final class RowBinaryDecoder extends BinaryDecoder {
    private final Header header;
    private final Layout layout;
    private final List<BinaryReader> readers;
    private BinaryReader row;
    private boolean headerDue;

    /** @param flagged whether a byte before each value says that it is left out */
    public RowBinaryDecoder(List<InputField> fields, Settings settings, Header header, boolean flagged) {
        super(fields, settings);
        this.header = header;
        layout = new Layout(rows, settings);
        readers = destination.slots().stream()
                .map(slot -> flagged ? unlessFlagged(destination.omission(slot), reader(slot)) : reader(slot))
                .toList();
        row = rowReader();
    }

    @Override
    protected void begin(boolean message) {
        headerDue = header != Header.NONE;
    }

    @Override
    protected void step(BinaryInput data) {
        if (headerDue) {
            readHeader(data);
        } else {
            readRow(row, data);
        }
    }

    private void readHeader(BinaryInput data) {
        int width = data.require(data.varint());
        if (width > Layout.MAXIMUM_WIDTH) {
            throw Layout.tooWide();
        }
        List<String> names = strings(data, width);
        List<String> types = strings(data, header == Header.NAMES_AND_TYPES ? width : 0);
        layout.reset();
        layout.useNames(names);
        for (int position = 0; position < layout.size(); position++) {
            if (layout.field(position) == NameIndex.ABSENT) {
                byte[] name = names.get(position).getBytes(UTF_8);
                throw new DataException(
                        INCORRECT_DATA,
                        "No column is named %s, and skipping a value in RowBinary is not supported. Add the column, or leave the value out"
                                .formatted(Ascii.excerpt(name, 0, name.length)));
            }
        }
        if (header == Header.NAMES_AND_TYPES) {
            layout.checkTypes(types);
        }
        row = rowReader();
        headerDue = false;
    }

    private static List<String> strings(BinaryInput data, int count) {
        return IntStream.range(0, count).mapToObj(i -> data.text(data.varint())).toList();
    }

    private BinaryReader rowReader() {
        List<Slot> slots = destination.slots();
        Sequence sequence = new Sequence(destination);
        BitSet given = new BitSet();
        IntStream.range(0, layout.size()).map(layout::field).forEach(field -> {
            sequence.add(readers.get(field), slots.get(field));
            given.set(field);
        });
        for (int field = given.nextClearBit(0); field < slots.size(); field = given.nextClearBit(field + 1)) {
            sequence.add(destination.omission(slots.get(field)), null);
        }
        return sequence;
    }

    private BinaryReader reader(Slot slot) {
        BinaryReader present = present(slot);
        return slot.declared().isNullable() ? unlessFlagged(destination.nullValue(slot), present) : present;
    }

    private BinaryReader present(Slot slot) {
        return switch (slot.type().kind()) {
            case STRING -> data -> slot.strings().add(data.bytes(), data.skip(data.varint()), data.position());
            case TUPLE -> Sequence.of(slot.parts(), this::reader, destination);
            case ARRAY, MAP -> {
                BinaryReader element = reader(slot.element());
                yield data -> {
                    for (int left = data.require(data.varint()); left > 0; left--) {
                        slot.array().nextElement();
                        element.read(data);
                    }
                    slot.array().endValue();
                };
            }
            default -> FixedWidth.reader(slot, destination);
        };
    }

    private static BinaryReader unlessFlagged(BinaryReader flagged, BinaryReader value) {
        return data -> {
            int flag = data.unsignedByte();
            if (flag > 1) {
                throw new DataException(
                        INCORRECT_DATA,
                        "A flag for NULL or a default is " + flag + ", and not 0 or 1. Check the types");
            }
            (flag == 1 ? flagged : value).read(data);
        };
    }
}
