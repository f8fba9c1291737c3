package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.column.BytesColumn;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.Destination;
import dev.penstock.internal.format.binary.FixedWidth;
import dev.penstock.internal.format.binary.NumberSink;
import dev.penstock.internal.format.binary.Slot;
import dev.penstock.internal.text.ValueParser;
import dev.penstock.internal.text.ValuePrinter;
import dev.penstock.internal.text.ValuePrinters;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.Types;
import java.math.BigDecimal;

/**
 * Converts a value of a Native block whose type differs from that of its target column. A value that does not fit is an
 * error, as in any format.
 */
final class Conversions {
    private Conversions() {}

    /** For bare types that are no containers. */
    static BinaryReader reader(Type sent, Slot target, Destination destination) {
        if (sent.equals(target.type())) {
            return plain(target, destination);
        }
        Slot source = new Slot(target.name(), sent);
        BinaryReader reader = plain(source, destination);
        Runnable transfer = transfer(source, target, destination);
        return input -> {
            source.column().truncate(0);
            reader.read(input);
            transfer.run();
        };
    }

    private static BinaryReader plain(Slot slot, Destination destination) {
        return slot.type().kind() == Kind.STRING
                ? input -> slot.strings().add(input.bytes(), input.skip(input.varint()), input.position())
                : FixedWidth.reader(slot, destination);
    }

    private static Runnable transfer(Slot source, Slot target, Destination destination) {
        Type from = source.type();
        Type to = target.type();
        NumberSink numbers = destination.numbers(target);
        if (from == IntegerType.UINT64 && NumberSink.takes(to)) {
            return () -> numbers.addScaled(
                    new BigDecimal(IntegerType.UINT64.numberOf(source.longs().getLong(0))));
        }
        if ((from.isInteger() && NumberSink.takes(to))
                || (from.kind() == Kind.ENUM && to.isNumber())
                || (from.isDateTime() && to.isDateTime())) {
            int scale = Types.scale(from);
            return () -> numbers.addScaled(source.longs().getLong(0), scale);
        }
        if (from.kind() == Kind.FLOAT && to.isNumber() && to.kind() != Kind.DECIMAL) {
            return () -> numbers.add(source.doubles().getDouble(0));
        }
        return throughText(source, target, destination);
    }

    private static Runnable throughText(Slot source, Slot target, Destination destination) {
        ValuePrinter printer = ValuePrinters.plain(source.type());
        ValueParser parser = destination.parser(target);
        boolean padded = source.type().kind() == Kind.FIXED_STRING;
        BytesColumn text = new BytesColumn();
        return () -> {
            text.truncate(0);
            printer.print(source.values(), 0, text);
            text.endValue();
            int end = text.end(0);
            while (padded && end > 0 && text.data()[end - 1] == 0) {
                end--;
            }
            parser.parse(text.data(), 0, end, target.values());
        };
    }
}
