package dev.penstock.internal.format.nativeblock;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.BinaryStateFormat;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.DynamicCodecs;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.format.text.JsonDocumentBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Creates the {@link NativeColumn} that knows the Native layout of each type, and keeps the limits that span columns. */
final class NativeColumns {
    /** Each takes some hundred bytes in memory, and as few as ten in the block. */
    private static final int MOST_LISTED_NAMES = 200_000;

    private static final int LONGEST_TYPE_NAME_BYTES = 1 << 20;

    private final Function<String, Type> types;
    private final DynamicCodecs codecs;
    private final IntConsumer repeats;
    private final BinaryInput shared = new BinaryInput();
    private int listedNames;
    private int depth;

    /** @param repeats is told the bytes that a value takes from a dictionary or a prefix, which no length of the data bounds */
    NativeColumns(Function<String, Type> types, Settings settings, IntConsumer repeats) {
        this.types = types;
        this.codecs = new DynamicCodecs(settings, false);
        this.repeats = repeats;
    }

    void beginBlock() {
        listedNames = 0;
    }

    Type type(String name) {
        if (name.length() > LONGEST_TYPE_NAME_BYTES) {
            throw new DataException(INCORRECT_DATA, "The name of its type is longer than the limit of 1 MiB");
        }
        return types.apply(name);
    }

    NativeColumn of(Type type) {
        NativeColumn column = layout(type);
        return type.bare().isDynamic() ? column : new Plain(type, column);
    }

    NativeValueReader boxed(Type type) {
        return new NativeValueReader(type, of(type));
    }

    /** Reads the list of a Dynamic's types or of a document's paths. */
    List<String> readNames(BinaryInput data, Function<Bytes, String> decoder) {
        List<String> names = new ArrayList<>();
        for (int left = data.require(data.varint()); left > 0; left--) {
            if (++listedNames > MOST_LISTED_NAMES) {
                throw new DataException(
                        LIMIT_EXCEEDED,
                        "A block lists more than the limit of %d paths and types. Send fewer rows in each block"
                                .formatted(MOST_LISTED_NAMES));
            }
            int from = data.skip(data.varint());
            names.add(decoder.apply(new Bytes(Arrays.copyOfRange(data.bytes(), from, data.position()))));
        }
        return names;
    }

    /** A prefix may name types that have such prefixes themselves, so this limits their depth. */
    void readPrefixes(Collection<NativeValueReader> inner, BinaryInput data) {
        try {
            if (++depth > DynamicCodecs.MAXIMUM_DEPTH) {
                throw DynamicCodecs.tooDeep();
            }
            inner.forEach(values -> values.column().readPrefix(data));
        } finally {
            depth--;
        }
    }

    /** The stored form of a Dynamic that comes inside a string. */
    Bytes readShared(Bytes encoded) {
        shared.reset(encoded.array(), 0, encoded.length());
        Bytes value = (Bytes) codecs.of(DynamicType.DYNAMIC).read(shared);
        if (shared.remaining() > 0) {
            throw new DataException(
                    INCORRECT_DATA, "A value of a Dynamic is shorter than its declared length. Check the format");
        }
        return value;
    }

    JsonDocumentBuilder newDocument(JsonType type) {
        return codecs.newDocument(type);
    }

    void countRepeated(int bytes) {
        repeats.accept(bytes);
    }

    /** A plausible count is not compared with the bytes that are left, since empty documents may take none. */
    static int valueCount(BinaryInput data, long declared) {
        return declared >= 0 && declared < NativeDecoder.BLOCK.bytes() ? (int) declared : data.require(declared);
    }

    static DataException unknownVersion(Object type, long version) {
        return new DataException(
                INCORRECT_DATA, "A column of %s has the unknown version %d. Check the format".formatted(type, version));
    }

    private NativeColumn layout(Type type) {
        if (LowCardinalityLayout.isUsedBy(type)) {
            return new Dictionary(new Scalars(type.bare()), type.isNullable(), repeats);
        }
        if (type.isNullable()) {
            return new Nullables(new PackedUnsignedNumbers(), layout(type.bare()));
        }
        if (type instanceof AggregateFunctionType state) {
            return new States(state, BinaryStateFormat.of(state, true), new ArrayList<>());
        }
        if (type.bare().isDynamic()) {
            return new VariantColumn(type.bare(), this);
        }
        if (type.bare() instanceof JsonType json) {
            return new JsonColumn(json, this, new Scalars(json));
        }
        if (type.bare() instanceof TupleType tuple) {
            return new Tuples(tuple, tuple.elements().stream().map(this::of).toList());
        }
        return type.bare().isArrayOrMap()
                ? new Lists(type.bare(), new PackedUnsignedNumbers(), of(Types.element(type.bare())))
                : new Scalars(type.bare());
    }

    private static DataException mismatch(Type sent, ColumnSlot target) {
        return new DataException(
                TYPE_MISMATCH,
                "A value of type %s cannot become one of %s. Cast it before it is sent".formatted(sent, target.type()));
    }

    static IntConsumer nullReader(ColumnSlot target, RowSlots destination) {
        BinaryReader reader = destination.nullValue(target);
        BinaryInput nothing = new BinaryInput();
        return index -> reader.read(nothing);
    }

    /** A column of one type, whose values keep that type if their target is a Dynamic, or a Variant that has it. */
    private record Plain(Type type, NativeColumn values) implements NativeColumn {
        @Override
        public void readPrefix(BinaryInput data) {
            values.readPrefix(data);
        }

        @Override
        public void locate(BinaryInput data, int count) {
            values.locate(data, count);
        }

        @Override
        public IntConsumer reader(ColumnSlot target, RowSlots destination) {
            // As in a CAST, a Variant finds the type of a string from its text.
            if (!target.type().isDynamic()
                    || (target.type() instanceof VariantType && type.bare() == SimpleType.STRING)) {
                return values.reader(target, destination);
            }
            NativeValueReader boxed = new NativeValueReader(type, values);
            Consumer<Bytes> converter = NativeConversions.fromDynamic(target, destination);
            return index -> converter.accept(DynamicValues.of(type, boxed.get(index, destination)));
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
            for (int left = data.require(count); left > 0; left--) {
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

    private record Nullables(PackedUnsignedNumbers flags, NativeColumn values) implements NativeColumn {
        @Override
        public void readPrefix(BinaryInput data) {
            values.readPrefix(data);
        }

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
        public void readPrefix(BinaryInput data) {
            elements.forEach(element -> element.readPrefix(data));
        }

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
    private record Lists(Type type, PackedUnsignedNumbers ends, NativeColumn elements) implements NativeColumn {
        @Override
        public void readPrefix(BinaryInput data) {
            elements.readPrefix(data);
        }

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
            elements.locate(data, valueCount(data, total));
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
        private final PackedUnsignedNumbers indexes = new PackedUnsignedNumbers();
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
        public void readPrefix(BinaryInput data) {
            long version = data.littleEndianLong();
            if (version != LowCardinalityLayout.VERSION) {
                throw unknownVersion("LowCardinality", version);
            }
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
