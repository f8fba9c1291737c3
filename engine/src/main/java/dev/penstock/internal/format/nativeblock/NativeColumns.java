package dev.penstock.internal.format.nativeblock;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.BinaryStateFormat;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.binary.ValueCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Creates the {@link NativeColumn} that knows the Native layout of each type. */
final class NativeColumns {
    private NativeColumns() {}

    /** @param repeats is told the bytes of each key that is taken from a dictionary, which no length of the data bounds */
    static NativeColumn of(Type type, IntConsumer repeats) {
        if (LowCardinalityLayout.isUsedBy(type)) {
            return new Dictionary(new Scalars(type.bare()), type.isNullable(), repeats);
        }
        if (type.isNullable()) {
            return new Nullables(new Numbers(), of(type.bare(), repeats));
        }
        if (type instanceof AggregateFunctionType state) {
            return new States(state, BinaryStateFormat.of(state, true), new ArrayList<>());
        }
        if (type.bare() instanceof TupleType tuple) {
            return new Tuples(
                    tuple,
                    tuple.elements().stream()
                            .map(element -> of(element, repeats))
                            .toList());
        }
        return type.bare().isArrayOrMap()
                ? new Lists(type.bare(), new Numbers(), of(Types.element(type.bare()), repeats))
                : new Scalars(type.bare());
    }

    private static DataException mismatch(Type sent, ColumnSlot target) {
        return new DataException(
                TYPE_MISMATCH,
                "A value of type %s cannot become one of %s. Cast it before it is sent".formatted(sent, target.type()));
    }

    private static IntConsumer nullReader(ColumnSlot target, RowSlots destination) {
        BinaryReader reader = destination.nullValue(target);
        BinaryInput nothing = new BinaryInput();
        return index -> reader.read(nothing);
    }

    /** Unsigned numbers of one width, back to back. */
    private static final class Numbers {
        private final BinaryInput number = new BinaryInput();
        private byte[] bytes = Bytes.EMPTY.array();
        private int from;
        private int width;

        void locate(BinaryInput data, int count, int width) {
            this.width = width;
            bytes = data.bytes();
            from = data.skip((long) count * width);
        }

        long get(int index) {
            number.reset(bytes, from + index * width, bytes.length);
            return number.littleEndian(width);
        }
    }

    private static final class Scalars implements NativeColumn {
        private final Type type;
        private final BinaryInput value = new BinaryInput();

        /** 0 for strings, of which each has its start noted. */
        private final int width;

        private byte[] bytes = Bytes.EMPTY.array();
        private int[] starts = new int[1];

        Scalars(Type type) {
            if (type.isDynamic()) {
                throw PenstockException.unsupported("A value of " + type + " in a binary format");
            }
            this.type = type;
            width = type.kind() == TypeKind.STRING || type.kind() == TypeKind.JSON ? 0 : FixedWidthValues.width(type);
        }

        @Override
        public void locate(BinaryInput data, int count) {
            bytes = data.bytes();
            if (width > 0) {
                starts[0] = data.skip((long) count * width);
                return;
            }
            starts = new int[data.require(count) + 1];
            for (int index = 0; index < count; index++) {
                starts[index] = data.position();
                data.skip(data.varint());
            }
            starts[count] = data.position();
        }

        int start(int index) {
            return width > 0 ? starts[0] + index * width : starts[index];
        }

        @Override
        public IntConsumer reader(ColumnSlot target, RowSlots destination) {
            if (type.kind() == TypeKind.NOTHING) {
                return nullReader(target, destination);
            }
            if (target.type().isContainer() || target.type() instanceof AggregateFunctionType) {
                throw mismatch(type, target);
            }
            BinaryReader reader = NativeConversions.reader(type, target, destination);
            return index -> {
                value.reset(bytes, start(index), start(index + 1));
                reader.read(value);
            };
        }
    }

    /** Only reading a state tells where it ends, so the states of a block are all read at once. */
    private record States(AggregateFunctionType type, ValueCodec codec, List<Object> values) implements NativeColumn {
        @Override
        public void locate(BinaryInput data, int count) {
            values.clear();
            for (int index = 0; index < count; index++) {
                values.add(codec.read(data));
            }
        }

        @Override
        public IntConsumer reader(ColumnSlot target, RowSlots destination) {
            if (!type.isInterchangeableWith(target.type()) || LegacyLayouts.aloneDiffer(type, target.type())) {
                throw mismatch(type, target);
            }
            return index -> target.values().append(values.get(index));
        }
    }

    private record Nullables(Numbers flags, NativeColumn values) implements NativeColumn {

        @Override
        public void locate(BinaryInput data, int count) {
            flags.locate(data, count, 1);
            values.locate(data, count);
        }

        @Override
        public IntConsumer reader(ColumnSlot target, RowSlots destination) {
            IntConsumer absent = nullReader(target, destination);
            IntConsumer present = values.reader(target, destination);
            return index -> (flags.get(index) == 0 ? present : absent).accept(index);
        }
    }

    private record Tuples(Type type, List<NativeColumn> elements) implements NativeColumn {
        @Override
        public void locate(BinaryInput data, int count) {
            elements.forEach(element -> element.locate(data, count));
        }

        @Override
        public IntConsumer reader(ColumnSlot target, RowSlots destination) {
            if (target.type().kind() != TypeKind.TUPLE || target.tupleElements().size() != elements.size()) {
                throw mismatch(type, target);
            }
            List<String> names = ((TupleType) type).names();
            List<String> wanted = ((TupleType) target.type()).names();
            boolean byName = !wanted.isEmpty() && names.containsAll(wanted);
            return IntStream.range(0, elements.size())
                    .mapToObj(i -> elements.get(byName ? names.indexOf(wanted.get(i)) : i)
                            .reader(target.tupleElements().get(i), destination))
                    .reduce(IntConsumer::andThen)
                    .orElseThrow();
        }
    }

    /** Arrays, or maps as arrays of pairs. */
    private record Lists(Type type, Numbers ends, NativeColumn elements) implements NativeColumn {

        @Override
        public void locate(BinaryInput data, int count) {
            ends.locate(data, count, Long.BYTES);
            long total = 0;
            for (int index = 0; index < count; index++) {
                if (ends.get(index) < total) {
                    throw new DataException(INCORRECT_DATA, "An array ends before it starts. Check the format");
                }
                total = ends.get(index);
            }
            elements.locate(data, data.require(total));
        }

        @Override
        public IntConsumer reader(ColumnSlot target, RowSlots destination) {
            if (!target.isArray()) {
                throw mismatch(type, target);
            }
            IntConsumer element = elements.reader(target.element(), destination);
            return index -> {
                long end = ends.get(index);
                for (int at = index == 0 ? 0 : (int) ends.get(index - 1); at < end; at++) {
                    element.accept(at);
                }
                target.array().endValue();
            };
        }
    }

    private static final class Dictionary implements NativeColumn {
        private final Numbers indexes = new Numbers();
        private final Scalars keys;
        private final boolean nullable;
        private final IntConsumer repeats;
        private int keyCount;

        Dictionary(Scalars keys, boolean nullable, IntConsumer repeats) {
            this.keys = keys;
            this.nullable = nullable;
            this.repeats = repeats;
        }

        @Override
        public void locate(BinaryInput data, int count) {
            if (count == 0) {
                return;
            }
            long flags = data.littleEndianLong();
            if ((flags & ~LowCardinalityLayout.WIDTH_MASK) != LowCardinalityLayout.OWN_KEYS) {
                throw new DataException(
                        INCORRECT_DATA,
                        "A LowCardinality column has the flags 0x%x, and must bring its own keys".formatted(flags));
            }
            keyCount = data.require(data.littleEndianLong());
            keys.locate(data, keyCount);
            long indexCount = data.littleEndianLong();
            if (indexCount != count) {
                throw new DataException(
                        INCORRECT_DATA,
                        "A LowCardinality column has %d indexes for %d values".formatted(indexCount, count));
            }
            indexes.locate(data, count, 1 << (flags & LowCardinalityLayout.WIDTH_MASK));
        }

        @Override
        public IntConsumer reader(ColumnSlot target, RowSlots destination) {
            IntConsumer absent = nullReader(target, destination);
            IntConsumer present = keys.reader(target, destination);
            return index -> {
                long given = indexes.get(index);
                if (given < 0 || given >= keyCount) {
                    throw new DataException(
                            INCORRECT_DATA,
                            "A LowCardinality value has the index %d among %d keys".formatted(given, keyCount));
                }
                int key = (int) given;
                repeats.accept(keys.start(key + 1) - keys.start(key));
                (nullable && key == 0 ? absent : present).accept(key);
            };
        }
    }
}
