package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.ConversionViaText;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.NumberAppender;
import dev.penstock.internal.format.binary.RowSlots;
import java.math.BigDecimal;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * Converts a value of a Native block whose type differs from that of its target column. A value that does not fit is an
 * error, as in any format.
 */
final class NativeConversions {
    private NativeConversions() {}

    /** For bare types that are no containers. */
    static BinaryReader reader(Type sent, ColumnSlot target, RowSlots destination) {
        if (sent.equals(target.type())) {
            return FixedWidthValues.reader(target, destination);
        }
        ColumnSlot source = new ColumnSlot(target.name(), sent);
        BinaryReader reader = FixedWidthValues.reader(source, destination);
        IntConsumer transfer = transfer(source, target, destination);
        return input -> {
            source.column().truncate(0);
            reader.read(input);
            transfer.accept(0);
        };
    }

    /** Takes the stored form of a Dynamic or a Variant. */
    static Consumer<Bytes> fromDynamic(ColumnSlot target, RowSlots destination) {
        IntConsumer absent = NativeColumns.nullReader(target, destination);
        Consumer<Object> other = fromBoxed(DynamicType.DYNAMIC, target, destination);
        return value -> {
            if (value.length() == 0) {
                absent.accept(0);
            } else if (target.type() instanceof VariantType variant
                    ? variant.memberFor(DynamicValues.typeOf(value)).isPresent()
                    : target.type() instanceof DynamicType) {
                target.values().append(value);
            } else {
                other.accept(value);
            }
        };
    }

    /** Takes values that are boxed as {@link Column} describes. Another type is reached through their text. */
    static Consumer<Object> fromBoxed(Type sent, ColumnSlot target, RowSlots destination) {
        if (sent.equals(target.type())) {
            return value -> target.values().append(value);
        }
        ColumnSlot source = new ColumnSlot(target.name(), sent, true);
        IntConsumer transfer = ConversionViaText.of(source, target, destination.settings(), false);
        return value -> {
            source.column().truncate(0);
            source.column().append(value);
            transfer.accept(0);
        };
    }

    private static IntConsumer transfer(ColumnSlot source, ColumnSlot target, RowSlots destination) {
        Type from = source.type();
        Type to = target.type();
        NumberAppender numbers = destination.numbers(target);
        if (from == IntegerType.UINT64 && NumberAppender.takes(to)) {
            return row -> numbers.addScaled(
                    new BigDecimal(IntegerType.UINT64.numberOf(source.longs().getLong(row))));
        }
        if ((from.isInteger() && NumberAppender.takes(to))
                || (from.kind() == TypeKind.ENUM && to.isNumber())
                || (from.isDateTime() && to.isDateTime())) {
            int scale = Types.scale(from);
            return row -> numbers.addScaled(source.longs().getLong(row), scale);
        }
        if (from.kind() == TypeKind.FLOAT && to.isNumber() && to.kind() != TypeKind.DECIMAL) {
            return row -> numbers.add(source.doubles().getDouble(row));
        }
        return ConversionViaText.of(source, target, destination.settings(), from.kind() == TypeKind.FIXED_STRING);
    }
}
