package dev.penstock.internal.parts.parquet.encoding;

import static org.apache.parquet.format.Type.BOOLEAN;
import static org.apache.parquet.format.Type.BYTE_ARRAY;
import static org.apache.parquet.format.Type.DOUBLE;
import static org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.format.Type.FLOAT;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.layout.IcebergTypes;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.UUIDType;

/**
 * How Parquet holds a type that is no container. Stored values are numbers in a {@link LongColumn}, floats as their bits,
 * or strings in a {@link BytesColumn}. DuckDB must read each as the type that {@code SqlTypes} names, in Iceberg's layout
 * after the conversions of {@code IcebergColumnWriter}.
 */
public record PhysicalType(Type type, org.apache.parquet.format.Type physical, PartLayout layout) {
    private static final int WIDE_BYTES = 2 * Long.BYTES;
    /** A UInt64 as a decimal: a zero for the sign, and then the number with its highest byte first. */
    private static final int UNSIGNED_DECIMAL_BYTES = 1 + Long.BYTES;

    public static PhysicalType of(Type type, PartLayout layout) {
        Type held = switch (type.kind()) {
            case NOTHING -> IntegerType.UINT8;
            case IPV4 -> IntegerType.UINT32;
            case INTERVAL -> IntegerType.INT64;
            case ENUM -> layout == PartLayout.ICEBERG ? type : ((EnumType) type).storage();
            default -> type;
        };
        return new PhysicalType(held, physical(held, layout), layout);
    }

    private static org.apache.parquet.format.Type physical(Type type, PartLayout layout) {
        return switch (type.kind()) {
            case BOOL -> BOOLEAN;
            case INTEGER -> {
                IntegerType integer = (IntegerType) type;
                int bits = integer.bits() + (layout == PartLayout.ICEBERG && !integer.signed() ? 1 : 0);
                yield bits <= Integer.SIZE ? INT32 : bits <= Long.SIZE ? INT64 : FIXED_LEN_BYTE_ARRAY;
            }
            case FLOAT -> type == FloatType.FLOAT32 ? FLOAT : DOUBLE;
            case DATE, DATE32 -> INT32;
            case DATE_TIME, DATE_TIME64 -> INT64;
            case UUID -> FIXED_LEN_BYTE_ARRAY;
            case DECIMAL -> {
                int digits = ((DecimalType) type).storagePrecision();
                yield digits == 9 ? INT32 : digits == 18 ? INT64 : FIXED_LEN_BYTE_ARRAY;
            }
            case STRING, FIXED_STRING, WIDE_INTEGER, WIDE_DECIMAL, IPV6, ENUM -> BYTE_ARRAY;
            default -> throw new IllegalArgumentException(type + " is no leaf");
        };
    }

    /** 0 for strings of any length. */
    int widthBytes() {
        return switch (physical) {
            case BOOLEAN -> 1;
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case FIXED_LEN_BYTE_ARRAY -> isUnsignedDecimal() ? UNSIGNED_DECIMAL_BYTES : WIDE_BYTES;
            default -> 0;
        };
    }

    /** Whether it is a UInt64 in Iceberg's layout. Its stored values are numbers, which only a page spells as bytes. */
    boolean isUnsignedDecimal() {
        return physical == FIXED_LEN_BYTE_ARRAY && type == IntegerType.UINT64;
    }

    /** Whether its stored values are a {@link BytesColumn}. */
    boolean isBytes() {
        return physical == BYTE_ARRAY || widthBytes() == WIDE_BYTES;
    }

    boolean isBits() {
        return physical == BOOLEAN;
    }

    private boolean isText() {
        return physical == BYTE_ARRAY && type.kind() != TypeKind.IPV6;
    }

    public SchemaElement describe(String name) {
        SchemaElement element = new SchemaElement(name).setType(physical);
        if (physical == FIXED_LEN_BYTE_ARRAY) {
            element.setType_length(widthBytes());
        }
        if (isUnsignedDecimal()) {
            return decimal(element, IcebergTypes.UINT64_DIGITS, 0);
        }
        if (type instanceof IntegerType integer && layout == PartLayout.NATIVE) {
            return element.setConverted_type(
                    ConvertedType.valueOf((integer.signed() ? "INT_" : "UINT_") + integer.bits()));
        }
        if (type instanceof DecimalType decimal && !decimal.isWide()) {
            return decimal(element, decimal.storagePrecision(), decimal.scale());
        }
        if (type instanceof ZonedType time) {
            TimeUnit unit =
                    time.hasNanoseconds() ? TimeUnit.NANOS(new NanoSeconds()) : TimeUnit.MICROS(new MicroSeconds());
            return element.setLogicalType(LogicalType.TIMESTAMP(new TimestampType(layout == PartLayout.ICEBERG, unit)))
                    .setConverted_type(time.hasNanoseconds() ? null : ConvertedType.TIMESTAMP_MICROS);
        }
        if (type.kind() == TypeKind.UUID) {
            return element.setLogicalType(LogicalType.UUID(new UUIDType()));
        }
        return element.setConverted_type(type.isDate() ? ConvertedType.DATE : isText() ? ConvertedType.UTF8 : null);
    }

    private static SchemaElement decimal(SchemaElement element, int precision, int scale) {
        return element.setConverted_type(ConvertedType.DECIMAL)
                .setPrecision(precision)
                .setScale(scale);
    }

    public Column toStored(Column values) {
        if (type instanceof EnumType names) {
            return new EnumNames(names).names((LongColumn) values);
        }
        if (values instanceof BytesColumn strings) {
            return InvalidUtf8Escapes.needsNoEscaping(strings)
                    ? strings
                    : InvalidUtf8Escapes.escape(strings, 0, strings.size());
        }
        if (values instanceof DoubleColumn floats) {
            return LongColumn.of(
                    values.size(),
                    physical == FLOAT
                            ? row -> Float.floatToRawIntBits((float) floats.getDouble(row))
                            : row -> Double.doubleToRawLongBits(floats.getDouble(row)));
        }
        if (values instanceof Bits128Column wide) {
            return physical == INT32 || physical == INT64 ? LongColumn.of(values.size(), wide::low) : bigEndian(wide);
        }
        return type instanceof ZonedType time ? ((LongColumn) values).times(time.unitsPerTick()) : values;
    }

    private static BytesColumn bigEndian(Bits128Column wide) {
        ByteBuffer bytes = ByteBuffer.allocate(WIDE_BYTES * wide.size());
        int[] starts = new int[wide.size() + 1];
        for (int row = 0; row < wide.size(); row++) {
            starts[row + 1] =
                    bytes.putLong(wide.high(row)).putLong(wide.low(row)).position();
        }
        return BytesColumn.of(bytes.array(), starts);
    }

    /** The numbers of 32 bits may come with anything in the bits above. */
    public Column fromStored(Column stored) {
        if (type instanceof EnumType names) {
            return new EnumNames(names).numbers((BytesColumn) stored);
        }
        if (stored instanceof BytesColumn strings) {
            return isText() ? InvalidUtf8Escapes.unescape(strings) : wide(strings);
        }
        LongColumn numbers = (LongColumn) stored;
        if (type instanceof FloatType) {
            DoubleColumn floats = new DoubleColumn();
            for (int row = 0; row < numbers.size(); row++) {
                long bits = numbers.getLong(row);
                floats.add(physical == FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits));
            }
            return floats;
        }
        if (type instanceof ZonedType time) {
            return numbers.dividedExactly(time.unitsPerTick());
        }
        LongColumn whole = physical == INT32 ? widened(numbers) : numbers;
        return type instanceof DecimalType ? decimals(whole) : whole;
    }

    private LongColumn widened(LongColumn narrow) {
        long mask = type == IntegerType.UINT32 ? 0xFFFFFFFFL : -1;
        long[] numbers = new long[narrow.size()];
        for (int row = 0; row < numbers.length; row++) {
            numbers[row] = (int) narrow.getLong(row) & mask;
        }
        return new LongColumn(numbers);
    }

    private static Bits128Column decimals(LongColumn units) {
        Bits128Column wide = new Bits128Column();
        for (int row = 0; row < units.size(); row++) {
            wide.add(units.getLong(row) >> (Long.SIZE - 1), units.getLong(row));
        }
        return wide;
    }

    private static Bits128Column wide(BytesColumn strings) {
        ByteBuffer bytes = ByteBuffer.wrap(strings.data());
        Bits128Column wide = new Bits128Column();
        for (int row = 0; row < strings.size(); row++) {
            wide.add(bytes.getLong(), bytes.getLong());
        }
        return wide;
    }
}
