package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/** Reads the bytes that ClickHouse holds a value in, which are little-endian, as a value of another type. */
public final class ReinterpretFunctions {
    private static final Set<TypeKind> OTHER_FIXED_KINDS = Set.of(
            TypeKind.ENUM,
            TypeKind.FIXED_STRING,
            TypeKind.IPV4,
            TypeKind.UUID,
            TypeKind.WIDE_INTEGER,
            TypeKind.WIDE_DECIMAL);

    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    Stream.<Type[]>of(IntegerType.values(), WideIntegerType.values(), FloatType.values(), new Type[] {
                                SimpleType.STRING, SimpleType.UUID, SimpleType.DATE, DateTimeType.DATE_TIME
                            })
                            .flatMap(Stream::of)
                            .map(type ->
                                    scalar("reinterpretAs" + type).takes(ANY).by(arguments -> as(type, arguments))),
                    Stream.of(
                            scalar("reinterpretAsFixedString")
                                    .takes(ANY)
                                    .by(arguments ->
                                            as(new FixedStringType(width(arguments.type(0), arguments)), arguments)),
                            scalar("reinterpret")
                                    .takes(ANY, TEXT)
                                    .by(arguments -> as(Parser.type(arguments.constantText(1)), arguments))))
            .toList();

    private ReinterpretFunctions() {}

    private static Term as(Type target, Arguments arguments) {
        Type source = arguments.type(0);
        if (source.equals(target)) {
            return arguments.get(0);
        }
        if (source instanceof IntegerType integer && target instanceof WideIntegerType) {
            return Casts.to(target, Casts.to(IntegerType.of(integer.bits(), false), arguments.get(0)));
        }
        if (!source.isText()) {
            requireFixedWidth(source, arguments);
        }
        int to = target == SimpleType.STRING ? 0 : width(target, arguments);
        return KernelTerms.of(
                target,
                input -> valuesOf(target, to, ClickHouseValueLayout.bytes(source, input.column(0))),
                arguments.get(0));
    }

    private static int width(Type type, Arguments arguments) {
        requireFixedWidth(type, arguments);
        return FixedWidthValues.width(type);
    }

    private static void requireFixedWidth(Type type, Arguments arguments) {
        if (!type.isNumber() && !type.isDate() && !type.isDateTime() && !OTHER_FIXED_KINDS.contains(type.kind())) {
            throw arguments.illegalTypes();
        }
    }

    /** Each value is cut to the width of the type, or filled up with zeros. */
    private static Column valuesOf(Type type, int width, BytesColumn given) {
        if (type == SimpleType.STRING) {
            return TextCasts.withoutPadding(given);
        }
        int count = given.size();
        byte[] data = new byte[Math.multiplyExact(count, width) + Long.BYTES];
        for (int row = 0; row < count; row++) {
            System.arraycopy(given.data(), given.start(row), data, row * width, Math.min(width, given.length(row)));
        }
        byte[] zeros = new byte[width];
        IntToLongFunction word = row -> LittleEndianWords.get(data, row * width);
        return switch (type.kind()) {
            case FIXED_STRING -> BytesColumn.ofWidth(data, width, count);
            case FLOAT ->
                type == FLOAT32
                        ? DoubleColumn.of(count, row -> Float.intBitsToFloat((int) word.applyAsLong(row)))
                        : DoubleColumn.ofBits(LongColumn.of(count, word));
            case UUID ->
                new Bits128Column(
                        LongColumn.of(count, word),
                        LongColumn.of(count, row -> LittleEndianWords.get(data, row * width + Long.BYTES)));
            case INTEGER, DATE, DATE_TIME, IPV4 -> {
                IntegerType integer = type instanceof IntegerType own ? own : IntegerType.of(Byte.SIZE * width, false);
                yield LongColumn.of(count, row -> integer.wrap(word.applyAsLong(row)));
            }
            case WIDE_INTEGER ->
                BytesColumn.of(count, (row, result) -> {
                    int end = (row + 1) * width;
                    if (Arrays.equals(data, row * width + Long.BYTES, end, zeros, Long.BYTES, width)) {
                        result.write(new Bytes(((WideIntegerType) type).encode(word.applyAsLong(row), false)));
                    } else {
                        com.google.common.primitives.Bytes.reverse(data, row * width, end);
                        result.write((Bytes) UnscaledValues.box(type, new BigInteger(data, row * width, width)));
                    }
                });
            default -> throw PenstockException.unsupported("Reinterpreting a value as " + type);
        };
    }
}
