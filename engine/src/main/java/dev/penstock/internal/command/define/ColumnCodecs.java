package dev.penstock.internal.command.define;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.spi.ErrorCode.UNKNOWN_CODEC;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;

/** Codecs are kept as hints, since Parquet chooses its own encodings. They are spelled as ClickHouse shows them. */
final class ColumnCodecs {
    private static final List<String> NAMES =
            List.of("NONE", "LZ4", "LZ4HC", "ZSTD", "Default", "Delta", "DoubleDelta", "Gorilla", "FPC", "T64", "GCD");

    private ColumnCodecs() {}

    static List<Expression> canonical(List<Expression> codecs, Type type) {
        return codecs.stream().map(codec -> canonical(codec, type)).toList();
    }

    private static Expression canonical(Expression codec, Type type) {
        String given = codec instanceof FunctionCall invocation ? invocation.name() : ExpressionPrinter.oneLine(codec);
        String name = NAMES.stream()
                .filter(given::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(
                        () -> codec.place().error(UNKNOWN_CODEC, "Codec " + given + " is unknown or not supported"));
        if (!codec.children().isEmpty()) {
            return FunctionCall.of(name, codec.place(), codec.children().toArray(Expression[]::new));
        }
        int parameter = switch (name) {
            case "ZSTD" -> 1;
            case "LZ4HC" -> 0;
            case "Delta", "Gorilla" -> widthBytes(type.bare());
            default -> -1;
        };
        return parameter < 0
                ? new Identifier(List.of(name), codec.place())
                : FunctionCall.of(
                        name, codec.place(), new Literal(BigInteger.valueOf(parameter), SourcePosition.NOWHERE));
    }

    /** Negative for a type whose values have no one width. */
    private static int widthBytes(Type type) {
        return switch (type.kind()) {
            case INTEGER -> ((IntegerType) type).bits() / Byte.SIZE;
            case ENUM -> widthBytes(((EnumType) type).storage());
            case ARRAY -> widthBytes(((ArrayType) type).element().bare());
            case BOOL -> 1;
            case DATE -> 2;
            case DATE32, DATE_TIME, IPV4 -> 4;
            case DATE_TIME64 -> 8;
            case DECIMAL, FIXED_STRING ->
                Set.of(1, 2, 4, 8).contains(FixedWidthValues.width(type)) ? FixedWidthValues.width(type) : -1;
            case FLOAT -> type == FLOAT32 ? 4 : 8;
            default -> -1;
        };
    }
}
