package dev.penstock.internal.format.protobuf;

import static dev.penstock.internal.error.ErrorCode.PROTOBUF_BAD_CAST;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.LongColumn;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.FixedWidth;
import dev.penstock.internal.format.binary.NumberSink;
import dev.penstock.internal.format.binary.Slot;
import dev.penstock.internal.format.binary.TextWriter;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.text.ValuePrinter;
import dev.penstock.internal.text.ValuePrinters;
import dev.penstock.internal.type.DateTime64Type;
import dev.penstock.internal.type.DecimalType;
import dev.penstock.internal.type.EnumType;
import dev.penstock.internal.type.FixedStringType;
import dev.penstock.internal.type.FloatType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.ZonedType;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;

/** Makes the writers of fields that are one value of one slot. They write no tag, and refuse what does not fit. */
final class ValueWriters {
    private static final long NANOSECONDS = 1_000_000_000;

    private final Settings settings;

    ValueWriters(Settings settings) {
        this.settings = settings;
    }

    /** Writes the fields of a message that stands for one value. */
    BinaryWriter message(ProtoField field, Slot slot) {
        Optional<ProtoField> wrapped = WellKnown.wrapped(field.type());
        if (wrapped.isPresent()) {
            ProtoField inner = wrapped.get();
            return WireType.tagged(inner.number(), inner.wireType(), writer(inner, slot), true);
        }
        WellKnown known = WellKnown.of(field.type()).orElse(null);
        if (known == WellKnown.TIMESTAMP && slot.type() instanceof ZonedType time) {
            return timestamp(slot, time.ticksPerSecond());
        }
        if (known == WellKnown.CONFLUENT_DECIMAL && slot.type() instanceof DecimalType decimal) {
            return decimal(slot, decimal);
        }
        if (known == WellKnown.DATE && slot.type().isDate()) {
            return date(slot);
        }
        throw field.mismatch(slot);
    }

    BinaryWriter writer(ProtoField field, Slot slot) {
        Type type = slot.type();
        if (field.type() instanceof FieldType.Enumeration constants && (type.isText() || type.kind() == Kind.ENUM)) {
            return constant(constants, slot);
        }
        FieldType wanted = field.type() instanceof FieldType.Enumeration ? Scalar.INT32 : field.type();
        if (wanted instanceof Scalar scalar && !type.isContainer()) {
            if (scalar.wireType() == WireType.DELIMITED) {
                return type.kind() == Kind.IPV6
                        ? WireType.delimited(FixedWidth.writer(slot))
                        : new TextWriter(slot, BinaryOutput::varint);
            }
            if (type.isText() || NumberSink.takes(type) || type.kind() == Kind.NOTHING) {
                IntToLongFunction bits = bits(slot, scalar.natural());
                return (row, output) -> scalar.write(bits.applyAsLong(row), output);
            }
        }
        throw field.mismatch(slot);
    }

    /** The value of a row as another type, which it gets by being added to a slot of that type. */
    private IntToLongFunction bits(Slot slot, Type wanted) {
        Slot converted = new Slot(
                slot.name(),
                slot.type().kind() == Kind.IPV4 && wanted == IntegerType.INT32 ? IntegerType.UINT32 : wanted);
        IntConsumer conversion = conversion(slot, converted);
        return row -> {
            converted.column().truncate(0);
            conversion.accept(row);
            if (wanted instanceof FloatType) {
                return FixedWidth.floatBits(converted, 0);
            }
            return IntegerType.of(wanted).wrap(converted.longs().getLong(0));
        };
    }

    private IntConsumer conversion(Slot slot, Slot converted) {
        NumberSink numbers = new NumberSink(converted, settings);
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
        return new Reprint(slot, converted, settings)::convert;
    }

    private static BinaryWriter constant(FieldType.Enumeration constants, Slot slot) {
        Map<Object, Long> numbers = new HashMap<>();
        if (slot.type() instanceof EnumType type) {
            EnumNumbers.pairs(constants, type).forEach((number, element) -> numbers.putIfAbsent(element, number));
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

    private static BinaryWriter timestamp(Slot slot, long ticksPerSecond) {
        return (row, output) -> {
            long ticks = slot.longs().getLong(row);
            long seconds = Math.floorDiv(ticks, ticksPerSecond);
            long nanoseconds = Math.floorMod(ticks, ticksPerSecond) * (NANOSECONDS / ticksPerSecond);
            writeUnlessZero(1, seconds, output);
            writeUnlessZero(2, nanoseconds, output);
        };
    }

    private static BinaryWriter decimal(Slot slot, DecimalType type) {
        return (row, output) -> {
            byte[] unscaled = ((BigInteger) requireNonNull(slot.values().get(row))).toByteArray();
            output.write(1 << WireType.BITS | WireType.DELIMITED);
            output.varint(unscaled.length);
            output.write(unscaled);
            writeUnlessZero(2, type.precision(), output);
            writeUnlessZero(3, type.scale(), output);
        };
    }

    private static BinaryWriter date(Slot slot) {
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
