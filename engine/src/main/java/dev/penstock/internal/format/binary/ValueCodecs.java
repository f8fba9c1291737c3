package dev.penstock.internal.format.binary;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The codecs of ordinary values, in the forms that they have inside ClickHouse's aggregate states. */
public final class ValueCodecs {
    public static final ValueCodec VARINT =
            new ValueCodec(BinaryInput::varint, (value, output) -> output.varint((Long) value));

    /** The length of an array in ClickHouse's memory. */
    public static final ValueCodec WORD = new ValueCodec(
            BinaryInput::littleEndianLong, (value, output) -> output.littleEndian((Long) value, Long.BYTES));

    private ValueCodecs() {}

    /** As RowBinary has a value that is not NULL. A number that its type cannot hold is refused. */
    public static ValueCodec rowBinary(Type type) {
        return nested(type.bare(), VARINT, ValueCodecs::scalar);
    }

    /** As ClickHouse lays out the key of a hash table: a length is a word, and a zero ends each string. */
    public static ValueCodec inMemory(Type type) {
        return nested(type.bare(), WORD, leaf -> leaf == STRING ? terminated(Long.BYTES) : scalar(leaf));
    }

    static ValueCodec nested(Type type, ValueCodec length, Function<Type, ValueCodec> scalars) {
        Function<Type, Element> element = each -> new Element(nested(each.bare(), length, scalars), each.isNullable());
        if (type instanceof TupleType tuple) {
            return fields(tuple.elements().stream().map(element).toList());
        }
        return type.isArrayOrMap() ? elements(length, element.apply(Types.element(type))) : scalars.apply(type);
    }

    private static ValueCodec scalar(Type type) {
        if (type == STRING) {
            return new ValueCodec(input -> bytes(input, input.varint()), (value, output) -> {
                output.varint(((Bytes) value).length());
                output.write(((Bytes) value).array());
            });
        }
        if (!ValueOrder.supports(type)) {
            throw PenstockException.unsupported("An aggregate state over " + type + " in a binary format");
        }
        return fixedWidth(type, new Settings(FormatSettings.TABLE));
    }

    static ValueCodec fixedWidth(Type type, Settings settings) {
        ColumnSlot slot = new ColumnSlot("value", type);
        BinaryReader reader = FixedWidthValues.reader(slot, settings);
        BinaryWriter writer = FixedWidthValues.writer(slot);
        return new ValueCodec(
                input -> {
                    slot.column().truncate(0);
                    reader.read(input);
                    return requireNonNull(slot.column().get(0));
                },
                (value, output) -> {
                    slot.column().truncate(0);
                    slot.column().append(value);
                    writer.write(0, output);
                });
    }

    /** A string that ends in a zero, after a length of so many bytes that counts the zero. */
    public static ValueCodec terminated(int lengthBytes) {
        return new ValueCodec(
                input -> {
                    Bytes text = bytes(input, input.littleEndian(lengthBytes));
                    if (text.length() == 0 || text.array()[text.length() - 1] != 0) {
                        throw ValueCodec.damaged("has a string that does not end in a zero");
                    }
                    return new Bytes(Arrays.copyOf(text.array(), text.length() - 1));
                },
                (value, output) -> {
                    output.littleEndian(((Bytes) value).length() + 1L, lengthBytes);
                    output.write(((Bytes) value).array());
                    output.write(0);
                });
    }

    private static Bytes bytes(BinaryInput input, long length) {
        int from = input.skip(length);
        return new Bytes(Arrays.copyOfRange(input.bytes(), from, input.position()));
    }

    /** A value after the number of its bytes. */
    public static ValueCodec sized(ValueCodec content) {
        return new ValueCodec(
                input -> {
                    int from = input.skip(input.varint());
                    BinaryInput inner = new BinaryInput();
                    inner.reset(input.bytes(), from, input.position());
                    Object value = content.read(inner);
                    if (inner.remaining() > 0) {
                        throw ValueCodec.damaged("has a value that is shorter than its declared length");
                    }
                    return value;
                },
                (value, output) -> {
                    int start = output.size();
                    content.write(value, output);
                    output.insertVarint(start, (long) output.size() - start);
                });
    }

    public static ValueCodec tuple(List<ValueCodec> fields) {
        return fields(fields.stream().map(field -> new Element(field, false)).toList());
    }

    public static ValueCodec array(ValueCodec element) {
        return elements(VARINT, new Element(element, false));
    }

    private static ValueCodec fields(List<Element> fields) {
        return new ValueCodec(
                input -> fields.stream()
                        .<@Nullable Object>map(field -> field.read(input))
                        .toList(),
                (value, output) -> {
                    for (int i = 0; i < fields.size(); i++) {
                        fields.get(i).write(((List<?>) value).get(i), output);
                    }
                });
    }

    private static ValueCodec elements(ValueCodec length, Element element) {
        return new ValueCodec(
                input -> {
                    List<@Nullable Object> values = new ArrayList<>();
                    for (int left = input.require((Long) length.read(input)); left > 0; left--) {
                        values.add(element.read(input));
                    }
                    return values;
                },
                (values, output) -> {
                    length.write((long) ((List<?>) values).size(), output);
                    ((List<?>) values).forEach(value -> element.write(value, output));
                });
    }

    /** An array of one value or none, as a flag and then the value. */
    public static ValueCodec optional(ValueCodec content) {
        return new ValueCodec(
                input -> ValueCodec.readFlag(input) ? List.of(content.read(input)) : List.of(), (values, output) -> {
                    output.write(((List<?>) values).size());
                    ((List<?>) values).forEach(value -> content.write(value, output));
                });
    }

    private record Element(ValueCodec present, boolean isNullable) {
        @Nullable
        Object read(BinaryInput input) {
            return isNullable && ValueCodec.readFlag(input) ? null : present.read(input);
        }

        void write(@Nullable Object value, BinaryOutput output) {
            if (isNullable) {
                output.write(value == null ? 1 : 0);
            }
            if (value != null) {
                present.write(value, output);
            }
        }
    }
}
