package dev.penstock.internal.format.arrow;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import com.google.common.base.Utf8;
import com.google.common.math.LongMath;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Copies values from slots into vectors, as the types that ClickHouse gives them. */
final class ArrowVectorWriters {
    /** Copies the value of one row. A vector's values are NULL until they are set. */
    interface Writer {
        void write(int row, int index);
    }

    private static final Map<String, String> UUID_MARK =
            Map.of("ARROW:extension:name", "arrow.uuid", "ARROW:extension:metadata", "");

    private final boolean forParquet;
    private final Setting<Boolean> stringsAsText;
    private final Settings settings;

    /** Parquet has enums as their names and every time as a timestamp. DuckDB writes no fixed width, without which ClickHouse reads wide values only as text. */
    ArrowVectorWriters(boolean forParquet, Settings settings) {
        this.forParquet = forParquet;
        this.stringsAsText = forParquet ? FormatSettings.PARQUET_STRINGS_AS_TEXT : FormatSettings.ARROW_STRINGS_AS_TEXT;
        this.settings = settings;
    }

    Field field(String name, ColumnSlot slot) {
        List<Field> children = switch (slot.type().kind()) {
            case ARRAY -> List.of(field("item", slot.element()));
            case MAP ->
                List.of(new Field(
                        "entries",
                        FieldType.notNullable(ArrowType.Struct.INSTANCE),
                        List.of(
                                field("key", slot.element().tupleElements().get(0)),
                                field("value", slot.element().tupleElements().get(1)))));
            default ->
                slot.tupleElements().stream()
                        .map(part -> field(part.name(), part))
                        .toList();
        };
        boolean nullable = slot.declared().isNullable() || slot.type().kind() == TypeKind.NOTHING;
        return new Field(
                name,
                new FieldType(
                        nullable, arrowType(slot.type()), null, slot.type().kind() == TypeKind.UUID ? UUID_MARK : null),
                children);
    }

    private ArrowType arrowType(Type type) {
        return switch (type.kind()) {
            case NOTHING -> forParquet ? integer(type) : ArrowType.Null.INSTANCE;
            case BOOL -> ArrowType.Bool.INSTANCE;
            case FLOAT ->
                new ArrowType.FloatingPoint(
                        type == FloatType.FLOAT32 ? FloatingPointPrecision.SINGLE : FloatingPointPrecision.DOUBLE);
            case DECIMAL -> new ArrowType.Decimal(((DecimalType) type).precision(), ((DecimalType) type).scale(), 128);
            case WIDE_DECIMAL ->
                forParquet
                        ? ArrowType.Utf8.INSTANCE
                        : new ArrowType.Decimal(((DecimalType) type).precision(), ((DecimalType) type).scale(), 256);
            case STRING -> settings.get(stringsAsText) ? ArrowType.Utf8.INSTANCE : ArrowType.Binary.INSTANCE;
            case AGGREGATE_FUNCTION -> ArrowType.Binary.INSTANCE;
            case FIXED_STRING, UUID -> new ArrowType.FixedSizeBinary(FixedWidthValues.width(type));
            case WIDE_INTEGER, IPV6 ->
                forParquet ? ArrowType.Utf8.INSTANCE : new ArrowType.FixedSizeBinary(FixedWidthValues.width(type));
            case ENUM -> forParquet ? ArrowType.Utf8.INSTANCE : integer(type);
            case DATE, DATE32 -> new ArrowType.Date(DateUnit.DAY);
            case DATE_TIME -> forParquet ? timestamp((ZonedType) type) : integer(type);
            case DATE_TIME64 -> timestamp((ZonedType) type);
            case ARRAY -> ArrowType.List.INSTANCE;
            case MAP -> new ArrowType.Map(false);
            case TUPLE -> ArrowType.Struct.INSTANCE;
            default -> integer(type);
        };
    }

    private static ArrowType integer(Type type) {
        IntegerType storage = FixedWidthValues.storage(type);
        return new ArrowType.Int(storage.bits(), storage.signed());
    }

    private static ArrowType timestamp(ZonedType type) {
        TimeUnit unit = switch ((type.scale() + 2) / 3) {
            case 0 -> TimeUnit.SECOND;
            case 1 -> TimeUnit.MILLISECOND;
            case 2 -> TimeUnit.MICROSECOND;
            default -> TimeUnit.NANOSECOND;
        };
        return new ArrowType.Timestamp(unit, type.zone().getId());
    }

    Writer writer(ColumnSlot slot, ValueVector vector) {
        Writer value = value(
                slot, vector instanceof ExtensionTypeVector<?> extension ? extension.getUnderlyingVector() : vector);
        return !slot.declared().isNullable()
                ? value
                : (row, index) -> {
                    if (!slot.isNull(row)) {
                        value.write(row, index);
                    }
                };
    }

    private Writer value(ColumnSlot slot, ValueVector vector) {
        if (vector instanceof BaseIntVector integers) {
            return (row, index) ->
                    integers.setWithPossibleTruncate(index, slot.longs().getLong(row));
        } else if (vector instanceof BitVector bits) {
            return (row, index) -> bits.setSafe(index, (int) slot.longs().getLong(row));
        } else if (vector instanceof FloatingPointVector floats) {
            return (row, index) ->
                    floats.setSafeWithPossibleTruncate(index, slot.doubles().getDouble(row));
        } else if (vector instanceof DateDayVector days) {
            return (row, index) -> days.setSafe(index, (int) slot.longs().getLong(row));
        } else if (vector instanceof TimeStampVector times) {
            long factor = LongMath.pow(10, Math.floorMod(-Types.scale(slot.type()), 3));
            return (row, index) -> times.setSafe(index, slot.longs().getLong(row) * factor);
        } else if (vector instanceof DecimalVector decimals) {
            return encoded(FixedWidthValues.bigEndian(slot), (bytes, index) -> decimals.setBigEndianSafe(index, bytes));
        } else if (vector instanceof Decimal256Vector decimals) {
            return encoded(FixedWidthValues.bigEndian(slot), (bytes, index) -> decimals.setBigEndianSafe(index, bytes));
        } else if (vector instanceof FixedSizeBinaryVector fixed) {
            return encoded(
                    slot.type().kind() == TypeKind.UUID
                            ? FixedWidthValues.bigEndian(slot)
                            : FixedWidthValues.writer(slot),
                    (bytes, index) -> fixed.setSafe(index, bytes));
        } else if (vector instanceof VarBinaryVector states && slot.type().kind() == TypeKind.AGGREGATE_FUNCTION) {
            return encoded(BinaryWriter.asState(slot, false), (bytes, index) -> states.setSafe(index, bytes));
        } else if (vector instanceof BaseVariableWidthVector strings) {
            return slot.type().isText() ? strings(slot, strings) : printed(slot, strings);
        } else if (vector instanceof ListVector lists) {
            return lists(slot, lists);
        }
        return vector instanceof StructVector structs ? structs(slot, structs) : (row, index) -> {};
    }

    private static Writer encoded(BinaryWriter writer, ObjIntConsumer<byte[]> target) {
        BinaryOutput output = new BinaryOutput();
        return (row, index) -> {
            output.truncate(0);
            writer.write(row, output);
            target.accept(output.toByteArray(), index);
        };
    }

    private static Writer printed(ColumnSlot slot, BaseVariableWidthVector vector) {
        ValuePrinter printer = ValuePrinters.plain(slot.type());
        return (row, index) ->
                vector.setSafe(index, printer.toBytes(slot.values(), row).array());
    }

    private Writer strings(ColumnSlot slot, BaseVariableWidthVector vector) {
        boolean checks = forParquet && vector instanceof VarCharVector;
        return (row, index) -> {
            BytesColumn strings = slot.strings();
            int length = strings.end(row) - strings.start(row);
            if (checks && !Utf8.isWellFormed(strings.data(), strings.start(row), length)) {
                throw new DataException(
                        INCORRECT_DATA,
                        "A string of %s is not UTF-8, as text in Parquet must be. Set %s = 0 to write bytes"
                                .formatted(SqlQuoting.name(slot.name()), stringsAsText.name()));
            }
            vector.setSafe(index, strings.data(), strings.start(row), length);
        };
    }

    private Writer lists(ColumnSlot slot, ListVector vector) {
        Writer element = writer(slot.element(), vector.getDataVector());
        return (row, index) -> {
            int first = slot.array().start(row);
            int count = slot.array().end(row) - first;
            int offset = vector.startNewValue(index);
            for (int i = 0; i < count; i++) {
                element.write(first + i, offset + i);
            }
            vector.endValue(index, count);
        };
    }

    private Writer structs(ColumnSlot slot, StructVector vector) {
        List<Writer> parts = IntStream.range(0, slot.tupleElements().size())
                .mapToObj(i -> writer(slot.tupleElements().get(i), vector.getChildByOrdinal(i)))
                .toList();
        return (row, index) -> {
            vector.setIndexDefined(index);
            parts.forEach(part -> part.write(row, index));
        };
    }
}
