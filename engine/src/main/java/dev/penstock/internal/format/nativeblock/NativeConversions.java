package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.NumberAppender;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.math.BigDecimal;

/**
 * Converts a value of a Native block whose type differs from that of its target column. A value that does not fit is an
 * error, as in any format.
 */
final class NativeConversions {
    private NativeConversions() {}

    /** For bare types that are no containers. */
    static BinaryReader reader(Type sent, ColumnSlot target, RowSlots destination) {
        if (sent.equals(target.type())) {
            return plain(target, destination);
        }
        ColumnSlot source = new ColumnSlot(target.name(), sent);
        BinaryReader reader = plain(source, destination);
        Runnable transfer = transfer(source, target, destination);
        return input -> {
            source.column().truncate(0);
            reader.read(input);
            transfer.run();
        };
    }

    private static BinaryReader plain(ColumnSlot slot, RowSlots destination) {
        return slot.type().kind() == TypeKind.STRING
                ? input -> slot.strings().add(input.bytes(), input.skip(input.varint()), input.position())
                : FixedWidthValues.reader(slot, destination);
    }

    private static Runnable transfer(ColumnSlot source, ColumnSlot target, RowSlots destination) {
        Type from = source.type();
        Type to = target.type();
        NumberAppender numbers = destination.numbers(target);
        if (from == IntegerType.UINT64 && NumberAppender.takes(to)) {
            return () -> numbers.addScaled(
                    new BigDecimal(IntegerType.UINT64.numberOf(source.longs().getLong(0))));
        }
        if ((from.isInteger() && NumberAppender.takes(to))
                || (from.kind() == TypeKind.ENUM && to.isNumber())
                || (from.isDateTime() && to.isDateTime())) {
            int scale = Types.scale(from);
            return () -> numbers.addScaled(source.longs().getLong(0), scale);
        }
        if (from.kind() == TypeKind.FLOAT && to.isNumber() && to.kind() != TypeKind.DECIMAL) {
            return () -> numbers.add(source.doubles().getDouble(0));
        }
        return throughText(source, target, destination);
    }

    private static Runnable throughText(ColumnSlot source, ColumnSlot target, RowSlots destination) {
        ValuePrinter printer = ValuePrinters.plain(source.type());
        ValueParser parser = destination.parser(target);
        boolean padded = source.type().kind() == TypeKind.FIXED_STRING;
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
