package dev.penstock.internal.format.rowbinary;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.BinaryStateFormat;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.DynamicCodecs;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.ReaderSequence;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.format.input.BufferedInputLimit;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.NameIndex;
import dev.penstock.internal.format.text.TextCursor;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the RowBinary family.
 *
 * <p>Rows that were written for other columns must fail with CANNOT_READ_ALL_DATA, because clients such as Kafka
 * Connect's sink read the table's columns again on that code alone. Such rows often show first as a value that does not
 * fit. So that error waits until the rest of the input has been found to be whole rows.
 */
public final class RowBinaryDecoder extends BinaryDecoder {
    private final ExpressionReader types;
    private final HeaderRows header;
    private final boolean flagged;
    private final FieldPositions layout;
    private final DynamicCodecs codecs;
    private final List<BinaryReader> readers;

    /** One for each position of a row. */
    private List<BinaryReader> skippers;

    private BinaryReader row;
    private boolean headerDue;
    private @Nullable DataException badValue;

    /** @param flagged whether a byte before each value says that it is left out */
    public RowBinaryDecoder(DecoderContext context, HeaderRows header, boolean flagged) {
        super(context.fields(), context.settings(), BufferedInputLimit.ROW, true);
        types = context.expressions();
        this.header = header;
        this.flagged = flagged;
        layout = new FieldPositions(rows, settings);
        codecs = new DynamicCodecs(settings, settings.get(FormatSettings.BINARY_READ_JSON_AS_STRING));
        readers = rowSlots.slots().stream()
                .map(slot -> flagged ? unlessFlagged(rowSlots.defaultValue(slot), reader(slot)) : reader(slot))
                .toList();
        skippers = rowSlots.slots().stream().map(this::columnSkipper).toList();
        row = rowReader();
    }

    @Override
    protected void begin() {
        headerDue = header != HeaderRows.NONE;
        badValue = null;
    }

    @Override
    protected boolean isStepDue() {
        return badValue != null;
    }

    @Override
    protected void step(BinaryInput data) {
        if (headerDue) {
            readHeader(data);
        } else if (badValue != null) {
            skipRow(data, badValue);
        } else {
            try {
                readRow(row, data);
            } catch (DataException e) {
                if (e.errorCode() == CANNOT_READ_ALL_DATA) {
                    throw e;
                }
                discardRow();
                data.reset(input.bytes(), input.position(), input.end());
                badValue = e;
            }
        }
    }

    private void skipRow(BinaryInput data, DataException cause) {
        if (input.peek() == TextCursor.END) {
            throw cause;
        }
        try {
            skippers.forEach(skipper -> skipper.read(data));
        } catch (DataException e) {
            throw new DataException(
                    CANNOT_READ_ALL_DATA,
                    "The data is not whole rows of these columns. Check that it was written for them. The first fault: "
                            + cause.getMessage());
        }
    }

    private void readHeader(BinaryInput data) {
        int width = FieldPositions.checkWidth(data.require(data.varint()));
        List<String> names = strings(data, width);
        List<String> typeNames = strings(data, header == HeaderRows.NAMES_AND_TYPES ? width : 0);
        layout.reset();
        layout.useNames(names);
        if (header == HeaderRows.NAMES_AND_TYPES) {
            // ClickHouse names the version of a few states. RowBinary has version 1, and Penstock's types name none.
            layout.checkTypes(typeNames.stream()
                    .map(name -> name.replace("AggregateFunction(1, ", "AggregateFunction("))
                    .toList());
        }
        skippers = IntStream.range(0, layout.fields().length)
                .mapToObj(position -> layout.fields()[position] == NameIndex.ABSENT
                        ? unknownColumn(names, typeNames, position)
                        : rowSlots.slots().get(layout.fields()[position]))
                .map(this::columnSkipper)
                .toList();
        row = rowReader();
        headerDue = false;
    }

    /** Only its type says where the value of a column that the table lacks ends. */
    private ColumnSlot unknownColumn(List<String> names, List<String> typeNames, int position) {
        String name = Ascii.excerpt(names.get(position));
        if (typeNames.isEmpty()) {
            throw new DataException(
                    INCORRECT_DATA,
                    "No column is named %s, and its value cannot be skipped without its type. Add the column, or use RowBinaryWithNamesAndTypes"
                            .formatted(name));
        }
        try {
            return new ColumnSlot(name, types.type(typeNames.get(position)), true);
        } catch (PenstockException e) {
            throw new DataException(e.errorCode(), e.getMessage()).within("Column " + name);
        }
    }

    private static List<String> strings(BinaryInput data, int count) {
        return IntStream.range(0, count).mapToObj(i -> data.text(data.varint())).toList();
    }

    private BinaryReader rowReader() {
        ReaderSequence sequence = new ReaderSequence(rowSlots);
        for (int position = 0; position < layout.fields().length; position++) {
            int field = layout.fields()[position];
            if (field == NameIndex.ABSENT) {
                sequence.add(skippers.get(position), null);
            } else {
                sequence.add(readers.get(field), rowSlots.slots().get(field));
            }
        }
        return rowSlots.withDefaults(sequence, layout.fields());
    }

    private BinaryReader reader(ColumnSlot slot) {
        BinaryReader present = present(slot);
        return slot.declared().isNullable() ? unlessFlagged(rowSlots.nullValue(slot), present) : present;
    }

    private BinaryReader present(ColumnSlot slot) {
        return switch (slot.type().kind()) {
            case TUPLE -> ReaderSequence.of(slot.tupleElements(), this::reader, rowSlots);
            case ARRAY, MAP -> {
                BinaryReader element = reader(slot.element());
                yield data -> slot.readArray(data.varint(), element, data);
            }
            case AGGREGATE_FUNCTION, JSON, DYNAMIC, VARIANT -> {
                ValueCodec codec = codec(slot.type());
                yield data -> slot.values().append(codec.read(data));
            }
            default -> FixedWidthValues.reader(slot, rowSlots);
        };
    }

    private ValueCodec codec(Type type) {
        return type instanceof AggregateFunctionType ? BinaryStateFormat.of(type, false) : codecs.of(type);
    }

    private BinaryReader columnSkipper(ColumnSlot slot) {
        return flagged ? unlessFlagged(data -> {}, skipper(slot)) : skipper(slot);
    }

    /** Passes over a value, whether or not its column could hold it. */
    private BinaryReader skipper(ColumnSlot slot) {
        BinaryReader string = data -> data.skip(data.varint());
        BinaryReader present = switch (slot.type().kind()) {
            case STRING -> string;
            case JSON -> settings.get(FormatSettings.BINARY_READ_JSON_AS_STRING) ? string : codec(slot.type())::read;
            case AGGREGATE_FUNCTION, DYNAMIC, VARIANT -> codec(slot.type())::read;
            case TUPLE -> {
                List<BinaryReader> parts =
                        slot.tupleElements().stream().map(this::skipper).toList();
                yield data -> parts.forEach(part -> part.read(data));
            }
            case ARRAY, MAP -> {
                BinaryReader element = skipper(slot.element());
                yield data -> {
                    for (int left = data.require(data.varint()); left > 0; left--) {
                        element.read(data);
                    }
                };
            }
            default -> {
                int width = FixedWidthValues.width(slot.type());
                yield data -> data.skip(width);
            }
        };
        return slot.declared().isNullable() ? unlessFlagged(data -> {}, present) : present;
    }

    private static BinaryReader unlessFlagged(BinaryReader flagged, BinaryReader value) {
        return data -> {
            int flag = data.unsignedByte();
            if (flag > 1) {
                throw new DataException(
                        CANNOT_READ_ALL_DATA,
                        "A flag for NULL or a default is " + flag
                                + ", and not 0 or 1. Check that the rows were written for these columns");
            }
            (flag == 1 ? flagged : value).read(data);
        };
    }
}
