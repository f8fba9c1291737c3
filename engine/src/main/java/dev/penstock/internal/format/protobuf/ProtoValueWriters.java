package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.PROTOBUF_BAD_CAST;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.ConversionViaText;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.NumberAppender;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;

/** Makes the writers of fields that are one value of one slot. They write no tag, and refuse what does not fit. */
record ProtoValueWriters(Settings settings) {
    private static final long NANOSECONDS = 1_000_000_000;

    /** Writes the fields of a message that stands for one value. */
    BinaryWriter message(ProtoField field, ColumnSlot slot) {
        Optional<ProtoField> wrapped = WellKnownType.wrapped(field.type());
        if (wrapped.isPresent()) {
            ProtoField inner = wrapped.get();
            return WireType.tagged(inner.number(), inner.wireType(), writer(inner, slot), true);
        }
        WellKnownType known = WellKnownType.of(field.type()).orElse(null);
        if (known == WellKnownType.TIMESTAMP && slot.type() instanceof ZonedType time) {
            return timestamp(slot, time.ticksPerSecond());
        }
        if (known == WellKnownType.CONFLUENT_DECIMAL && slot.type() instanceof DecimalType decimal) {
            return decimal(slot, decimal);
        }
        if (known == WellKnownType.DATE && slot.type().isDate()) {
            return date(slot);
        }
        throw field.mismatch(slot);
    }

    BinaryWriter writer(ProtoField field, ColumnSlot slot) {
        Type type = slot.type();
        if (field.type() instanceof ProtoFieldType.Enumeration constants
                && (type.isText() || type.kind() == TypeKind.ENUM)) {
            return constant(constants, slot);
        }
        ProtoFieldType wanted = field.type() instanceof ProtoFieldType.Enumeration ? ProtoScalar.INT32 : field.type();
        if (wanted instanceof ProtoScalar scalar && !type.isContainer()) {
            if (scalar.wireType() == WireType.DELIMITED) {
                return type.kind() == TypeKind.IPV6
                        ? WireType.delimited(FixedWidthValues.writer(slot))
                        : BinaryWriter.asText(slot, BinaryOutput::varint);
            }
            if (type.isText() || NumberAppender.takes(type) || type.kind() == TypeKind.NOTHING) {
                IntToLongFunction bits = bits(slot, scalar.columnType());
                return (row, output) -> scalar.write(bits.applyAsLong(row), output);
            }
        }
        throw field.mismatch(slot);
    }

    /** The value of a row as another type, which it gets by being added to a slot of that type. */
    private IntToLongFunction bits(ColumnSlot slot, Type wanted) {
        ColumnSlot converted = new ColumnSlot(
                slot.name(),
                slot.type().kind() == TypeKind.IPV4 && wanted == IntegerType.INT32 ? IntegerType.UINT32 : wanted);
        IntConsumer conversion = conversion(slot, converted);
        return row -> {
            converted.column().truncate(0);
            conversion.accept(row);
            if (wanted instanceof FloatType) {
                return FixedWidthValues.floatBits(converted, 0);
            }
            return IntegerType.of(wanted).wrap(converted.longs().getLong(0));
        };
    }

    private IntConsumer conversion(ColumnSlot slot, ColumnSlot converted) {
        NumberAppender numbers = new NumberAppender(converted, settings);
        Type type = slot.type();
        if (type instanceof FloatType) {
            return row -> numbers.add(slot.doubles().getDouble(row));
        }
        if (type instanceof DateTime64Type time) {
            long ticks = time.ticksPerSecond();
            return converted.type() instanceof FloatType
                    ? row -> numbers.add((double) slot.longs().getLong(row) / ticks)
                    : row -> numbers.add(Math.floorDiv(slot.longs().getLong(row), ticks));
        }
        if (slot.values() instanceof LongColumn) {
            return type == IntegerType.UINT64
                    ? row -> numbers.addUnsigned(slot.longs().getLong(row))
                    : row -> numbers.add(slot.longs().getLong(row));
        }
        return ConversionViaText.of(slot, converted, settings, false);
    }

    private static BinaryWriter constant(ProtoFieldType.Enumeration constants, ColumnSlot slot) {
        Map<Object, Long> numbers = new HashMap<>();
        if (slot.type() instanceof EnumType type) {
            constants.pairWith(type).forEach((number, element) -> numbers.putIfAbsent(element, number));
        } else {
            int width = slot.type() instanceof FixedStringType fixed ? fixed.length() : 0;
            constants
                    .constants()
                    .forEach((name, number) -> numbers.put(Bytes.of(Strings.padEnd(name, width, '\0')), (long) number));
        }
        ValuePrinter printer = ValuePrinters.plain(slot.type());
        return (row, output) -> {
            Long number = numbers.get(slot.values().get(row));
            if (number == null) {
                byte[] name = printer.toBytes(slot.values(), row).array();
                throw new DataException(
                        PROTOBUF_BAD_CAST,
                        "The Protobuf " + constants + " has no constant " + Ascii.excerpt(name, 0, name.length));
            }
            output.varint(number);
        };
    }

    private static BinaryWriter timestamp(ColumnSlot slot, long ticksPerSecond) {
        return (row, output) -> {
            long ticks = slot.longs().getLong(row);
            long seconds = Math.floorDiv(ticks, ticksPerSecond);
            long nanoseconds = Math.floorMod(ticks, ticksPerSecond) * (NANOSECONDS / ticksPerSecond);
            writeUnlessZero(1, seconds, output);
            writeUnlessZero(2, nanoseconds, output);
        };
    }

    private static BinaryWriter decimal(ColumnSlot slot, DecimalType type) {
        return (row, output) -> {
            byte[] unscaled = UnscaledValues.of(
                            type, requireNonNull(slot.values().get(row)))
                    .toByteArray();
            output.write(1 << WireType.BITS | WireType.DELIMITED);
            output.varint(unscaled.length);
            output.write(unscaled);
            writeUnlessZero(2, type.precision(), output);
            writeUnlessZero(3, type.scale(), output);
        };
    }

    private static BinaryWriter date(ColumnSlot slot) {
        return (row, output) -> {
            LocalDate date = LocalDate.ofEpochDay(slot.longs().getLong(row));
            writeUnlessZero(1, date.getYear(), output);
            writeUnlessZero(2, date.getMonthValue(), output);
            writeUnlessZero(3, date.getDayOfMonth(), output);
        };
    }

    private static void writeUnlessZero(int number, long value, BinaryOutput output) {
        if (value != 0) {
            output.write(number << WireType.BITS);
            output.varint(value);
        }
    }
}
