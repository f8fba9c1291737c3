package dev.penstock.internal.testing;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.INT8;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.parse.Parser;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Random types, and values of them that lean towards the edges, boxed as {@link Column} describes. */
public final class RandomValues {
    private static final List<Type> SCALARS = Stream.of(
                    "UInt8",
                    "UInt16",
                    "UInt32",
                    "UInt64",
                    "Int8",
                    "Int16",
                    "Int32",
                    "Int64",
                    "Float32",
                    "Float64",
                    "Bool",
                    "String",
                    "String",
                    "FixedString(5)",
                    "UUID",
                    "IPv4",
                    "IPv6",
                    "Decimal(9, 2)",
                    "Decimal(18, 0)",
                    "Decimal(38, 38)",
                    "Decimal(38, 5)",
                    "Decimal(76, 76)",
                    "Decimal(42, 12)",
                    "Enum8('a' = -128, 'it\\'s' = 127)",
                    "Enum16('' = 0, 'z' = 32767)",
                    "Date",
                    "Date32",
                    "DateTime",
                    "DateTime64(0)",
                    "DateTime64(3, 'UTC')",
                    "DateTime64(6)",
                    "DateTime64(7)",
                    "DateTime64(9)")
            .map(Parser::type)
            .toList();

    /** Valid text, stray bytes, a cut character, a surrogate, and the code points that stand for stray bytes. */
    private static final List<String> PIECES = List.of(
            "00",
            "61",
            "27",
            "5c",
            "0a",
            "09",
            "22",
            "c3a9",
            "f09f9880",
            "ff",
            "80",
            "c3",
            "e282",
            "eda080",
            "f48fbe80",
            "f48fbfbf",
            "c080");

    private static final List<Double> FLOATS = List.of(
            0.0,
            -0.0,
            Double.NaN,
            Double.POSITIVE_INFINITY,
            Double.NEGATIVE_INFINITY,
            Double.MAX_VALUE,
            Double.MIN_VALUE,
            0.1);

    private final Random random;
    private final boolean fitsIceberg;

    public RandomValues(long seed) {
        this(seed, false);
    }

    /** @param fitsIceberg whether to leave out the types and the values that a table with iceberg = 1 refuses */
    public RandomValues(long seed, boolean fitsIceberg) {
        this.random = new Random(seed);
        this.fitsIceberg = fitsIceberg;
    }

    public Type type(int depth) {
        Type scalar = pick(SCALARS);
        if (fitsIceberg && (scalar.isWideNumber() || (scalar instanceof ZonedType time && time.hasNanoseconds()))) {
            return type(depth);
        }
        return switch (random.nextInt(depth > 0 ? 7 : 4)) {
            case 0 -> scalar.nullable();
            case 1 ->
                LowCardinalityType.canWrap(scalar)
                        ? new LowCardinalityType(random.nextBoolean() ? scalar : scalar.nullable())
                        : scalar;
            case 2, 3 -> scalar;
            case 4 -> new ArrayType(type(depth - 1));
            case 5 -> new MapType(random.nextBoolean() ? SimpleType.STRING : INT8, type(depth - 1));
            default -> {
                Type tuple = new TupleType(
                        List.of(type(depth - 1), type(depth - 1)),
                        random.nextBoolean() ? List.of() : List.of("a", "A"));
                yield random.nextBoolean() ? tuple : tuple.nullable();
            }
        };
    }

    public Object value(Type type) {
        if (type.isNullable() && random.nextInt(4) == 0) {
            return null;
        }
        Type bare = type instanceof MapType map ? map.entries() : type.bare();
        return switch (bare.kind()) {
            case BOOL -> (Object) between(0, 1);
            case INTEGER ->
                (Object) between(((IntegerType) bare).minimum(), ((IntegerType) bare).maximum())
                        .longValue();
            case FLOAT -> (Object) floating(bare == FLOAT32);
            case DECIMAL, WIDE_DECIMAL -> UnscaledValues.box(bare, decimal((DecimalType) bare));
            case STRING -> new Bytes(bytes());
            case FIXED_STRING -> new Bytes(Arrays.copyOf(bytes(), ((FixedStringType) bare).length()));
            case UUID, IPV6 ->
                between(
                        BigInteger.ONE.shiftLeft(127).negate(),
                        BigInteger.ONE.shiftLeft(127).subtract(BigInteger.ONE));
            case IPV4, DATE_TIME -> (Object) between(0, 0xFFFFFFFFL);
            case ENUM -> (Object) (long) pick(((EnumType) bare).elements()).value();
            case DATE -> (Object) between(0, 0xFFFF);
            case DATE32 ->
                (Object) between(
                        LocalDate.of(1900, 1, 1).toEpochDay(),
                        LocalDate.of(2299, 12, 31).toEpochDay());
            case DATE_TIME64 -> (Object) ticks((ZonedType) bare);
            case ARRAY -> elements(((ArrayType) bare).element(), fitsIceberg && type instanceof MapType);
            case TUPLE ->
                ((TupleType) bare).elements().stream().map(this::value).toList();
            default -> throw new IllegalArgumentException(type.toString());
        };
    }

    private List<Object> elements(Type element, boolean haveDistinctKeys) {
        Set<Object> keys = new HashSet<>();
        return Stream.generate(() -> value(element))
                .limit(random.nextInt(4))
                .filter(entry -> !haveDistinctKeys || keys.add(((List<?>) entry).get(0)))
                .toList();
    }

    private double floating(boolean single) {
        double value = random.nextBoolean()
                ? pick(FLOATS)
                : single ? Float.intBitsToFloat(random.nextInt()) : Double.longBitsToDouble(random.nextLong());
        return single ? (float) value : value;
    }

    private BigInteger decimal(DecimalType type) {
        BigInteger largest = BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE);
        return between(largest.negate(), largest);
    }

    private long ticks(ZonedType type) {
        long last = Instant.parse(type.scale() > 6 ? "2262-01-01T00:00:00Z" : "2300-01-01T00:00:00Z")
                .getEpochSecond();
        return between(
                Instant.parse("1900-01-01T00:00:00Z").getEpochSecond() * type.ticksPerSecond(),
                last * type.ticksPerSecond() - 1);
    }

    private byte[] bytes() {
        return HexFormat.of()
                .parseHex(Stream.generate(() -> random.nextInt(3) == 0
                                ? HexFormat.of().toHexDigits((byte) random.nextInt())
                                : pick(PIECES))
                        .limit(random.nextInt(6))
                        .collect(joining()));
    }

    private long between(long lowest, long highest) {
        return between(BigInteger.valueOf(lowest), BigInteger.valueOf(highest)).longValue();
    }

    private BigInteger between(BigInteger lowest, BigInteger highest) {
        BigInteger span = highest.subtract(lowest).add(BigInteger.ONE);
        return switch (random.nextInt(4)) {
            case 0 -> lowest;
            case 1 -> highest;
            default -> lowest.add(new BigInteger(span.bitLength() + 8, random).mod(span));
        };
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
