package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the bytes that ClickHouse holds a value in, which are little-endian, as a value of another type. */
public final class ReinterpretFunctions {
    private static final Set<TypeKind> OTHER_FIXED_KINDS =
            Set.of(TypeKind.ENUM, TypeKind.FIXED_STRING, TypeKind.IPV4, TypeKind.UUID, TypeKind.WIDE_INTEGER);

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
        if (!source.isText()) {
            requireFixedWidth(source, arguments);
        }
        int to = target == SimpleType.STRING ? 0 : width(target, arguments);
        return new Conversion(target, value -> {
                    byte[] bytes = NumberValues.inMemory(source, value);
                    return to == 0
                            ? TextCasts.withoutPadding(new Bytes(bytes))
                            : valueOf(target, Arrays.copyOf(bytes, to));
                })
                .of(arguments.get(0));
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

    private static Object valueOf(Type type, byte[] given) {
        ByteBuffer bytes = ByteBuffer.wrap(Arrays.copyOf(given, 16)).order(ByteOrder.LITTLE_ENDIAN);
        return switch (type.kind()) {
            case FIXED_STRING -> new Bytes(given);
            case FLOAT -> type == FLOAT32 ? (double) bytes.getFloat() : bytes.getDouble();
            case UUID -> EnumAndAddressCasts.ofHalves(bytes);
            case INTEGER -> ((IntegerType) type).wrap(bytes.getLong());
            case WIDE_INTEGER -> {
                byte[] bigEndian = given.clone();
                com.google.common.primitives.Bytes.reverse(bigEndian);
                yield Bytes.of(((WideIntegerType) type).encode(new BigInteger(bigEndian)));
            }
            case DATE, DATE_TIME, IPV4 -> bytes.getLong();
            default -> throw PenstockException.unsupported("Reinterpreting a value as " + type);
        };
    }
}
