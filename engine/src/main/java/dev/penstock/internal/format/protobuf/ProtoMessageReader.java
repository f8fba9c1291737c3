package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.ReaderSequence;
import dev.penstock.internal.format.binary.RowSlots;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads messages into slots. Fields come in any order, any number of times or not at all, so a value is whole only
 * after {@link #finish}. As a reader, it takes all of the input for one row.
 */
final class ProtoMessageReader implements BinaryReader {
    /** Fields with smaller numbers are found by index, and the rest by search. */
    private static final int INDEXED_NUMBERS = 128;

    private final FieldReader[] fields;
    private final int[] numbers;
    private final @Nullable FieldReader[] indexed;
    private final BinaryReader unmatched;
    private final OneOfPresence[] oneOfs;

    ProtoMessageReader(ProtoColumnMapping mapping, RowSlots destination) {
        fields = mapping.links().stream()
                .map(link -> new FieldReader(link, destination))
                .toArray(FieldReader[]::new);
        numbers =
                mapping.links().stream().mapToInt(link -> link.field().number()).toArray();
        indexed = new FieldReader[INDEXED_NUMBERS];
        for (int i = 0; i < fields.length && numbers[i] < INDEXED_NUMBERS; i++) {
            indexed[numbers[i]] = fields[i];
        }
        oneOfs = mapping.oneOfs().entrySet().stream()
                .map(oneOf -> new OneOfPresence(mapping, oneOf.getKey(), oneOf.getValue()))
                .toArray(OneOfPresence[]::new);
        unmatched = ReaderSequence.of(mapping.unmatched(), destination::defaultValue, destination);
    }

    @Override
    public void read(BinaryInput input) {
        try {
            merge(input);
            finish(input);
        } catch (RuntimeException e) {
            forget();
            throw e;
        }
    }

    private void merge(BinaryInput input) {
        while (input.remaining() > 0) {
            int tag = WireType.readTag(input);
            for (OneOfPresence oneOf : oneOfs) {
                oneOf.note(tag >>> WireType.BITS);
            }
            FieldReader field = field(tag >>> WireType.BITS);
            if (field == null) {
                WireType.skip(tag, input);
            } else {
                field.read(tag, input);
            }
        }
    }

    private @Nullable FieldReader field(int number) {
        if (number < INDEXED_NUMBERS) {
            return indexed[number];
        }
        int index = Arrays.binarySearch(numbers, number);
        return index < 0 ? null : fields[index];
    }

    private void finish(BinaryInput input) {
        for (FieldReader field : fields) {
            field.finish(input);
        }
        for (OneOfPresence oneOf : oneOfs) {
            oneOf.finish();
        }
        unmatched.read(input);
    }

    private void forget() {
        for (OneOfPresence oneOf : oneOfs) {
            oneOf.forget();
        }
        for (FieldReader field : fields) {
            field.seen = false;
            if (field.nested != null) {
                field.nested.forget();
            }
        }
    }

    private static final class FieldReader {
        private final ProtoColumnMapping.FieldMapping link;
        private final RowSlots destination;
        private final int wireType;
        private final ColumnSlot[] arrays;
        private final @Nullable ProtoMessageReader nested;
        private final BinaryReader occurrence;
        private final BinaryReader ending;
        private boolean seen;

        FieldReader(ProtoColumnMapping.FieldMapping link, RowSlots destination) {
            this.link = link;
            this.destination = destination;
            wireType = link.field().wireType();
            arrays = link.arrays().toArray(ColumnSlot[]::new);
            if (link.nested() == null) {
                ProtoValueReaders values = new ProtoValueReaders(destination);
                nested = null;
                occurrence = values.present(link.field(), link.slots().get(0));
                ending = values.absent(link.field(), link.slots().get(0));
            } else {
                ProtoMessageReader inner = new ProtoMessageReader(link.nested(), destination);
                nested = inner;
                occurrence = WireType.enclosed(link.field(), inner::merge);
                ending = inner::finish;
            }
        }

        void read(int tag, BinaryInput input) {
            try {
                if (WireType.of(tag) == wireType) {
                    readOne(input);
                } else if (WireType.of(tag) == WireType.DELIMITED
                        && link.field().isPackable()) {
                    int outerEnd = input.pushLimit(input.varint());
                    while (input.remaining() > 0) {
                        readOne(input);
                    }
                    input.popLimit(outerEnd);
                } else {
                    throw WireType.unexpected(tag);
                }
            } catch (DataException e) {
                throw blame(e);
            }
        }

        private void readOne(BinaryInput input) {
            if (seen) {
                makeRoom(input);
            }
            for (ColumnSlot array : arrays) {
                array.array().nextElement();
            }
            occurrence.read(input);
            if (arrays.length == 0) {
                seen = true;
            } else if (nested != null) {
                nested.finish(input);
            }
        }

        /** Of a field that occurs twice, the last value counts, and messages are merged. */
        private void makeRoom(BinaryInput input) {
            boolean repeated = link.field().isRepeated();
            if (repeated && !destination.settings().get(FormatSettings.ALLOW_LOSSY_VALUES)) {
                throw new DataException(
                        VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                        "It has several values. Read it into an Array, or set %s = 1 to keep the last"
                                .formatted(FormatSettings.ALLOW_LOSSY_VALUES.name()));
            }
            if (nested != null && repeated) {
                nested.finish(input);
            }
            if (nested == null || repeated) {
                link.slots().forEach(ColumnSlot::removeLast);
            }
        }

        void finish(BinaryInput input) {
            for (ColumnSlot array : arrays) {
                array.array().endValue();
            }
            if (arrays.length == 0 && (!seen || nested != null)) {
                try {
                    ending.read(input);
                } catch (DataException e) {
                    throw blame(e);
                }
            }
            seen = false;
        }

        private DataException blame(DataException error) {
            return error.within("Field " + link.field().name());
        }
    }
}
