package dev.penstock.internal.function.string;

import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;
import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.NUMBER;
import static dev.penstock.internal.function.Parameter.TEXT;
import static dev.penstock.internal.type.FloatType.FLOAT32;
import static dev.penstock.internal.type.IntegerType.INT64;
import static dev.penstock.internal.type.SimpleType.STRING;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.type.DecimalType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes bytes as digits and letters, and reads them back. */
public final class EncodingFunctions {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final Pattern SPACES = Pattern.compile("[ \\t\\n\\f\\r]");
    private static final Parameter BINARY = new Parameter(
            "Number, String, Date, DateTime, UUID or IP address",
            type -> type.isNumber()
                    || type.isText()
                    || Set.of(Kind.DATE, Kind.DATE_TIME, Kind.UUID, Kind.IPV4, Kind.IPV6)
                            .contains(type.kind()));

    public static final List<FunctionRow> ROWS = Stream.of(
                    List.of(
                            scalar("hex")
                                    .takes(BINARY)
                                    .with(ANY_CASE, PROPAGATES_NULLS)
                                    .by(arguments -> digits(arguments, HEX::formatHex)),
                            scalar("bin")
                                    .takes(BINARY)
                                    .with(ANY_CASE, PROPAGATES_NULLS)
                                    .by(arguments -> digits(arguments, EncodingFunctions::bits)),
                            scalar("unhex")
                                    .takes(TEXT)
                                    .with(ANY_CASE)
                                    .java(STRING, Texts.unary(raw -> fromDigits(raw, 4, Ascii::hexDigit))),
                            scalar("unbin")
                                    .takes(TEXT)
                                    .with(ANY_CASE)
                                    .java(STRING, Texts.unary(EncodingFunctions::fromBits)),
                            scalar("char")
                                    .takes(NUMBER)
                                    .repeated(NUMBER)
                                    .with(ANY_CASE)
                                    .by(EncodingFunctions::characters),
                            scalar("to_base64")
                                    .takes(TEXT)
                                    .with(ANY_CASE)
                                    .by(arguments -> arguments.call("base64Encode", arguments.all())),
                            scalar("from_base64")
                                    .takes(TEXT)
                                    .with(ANY_CASE)
                                    .by(arguments -> arguments.call("base64Decode", arguments.all()))),
                    codec("64", Base64.getEncoder()::encodeToString, raw -> fromBase64(raw, true)),
                    codec(
                            "64URL",
                            Base64.getUrlEncoder().withoutPadding()::encodeToString,
                            raw -> fromBase64(raw.replace('-', '+').replace('_', '/'), false)),
                    codec("58", Base58::encode, Base58::decode))
            .flatMap(List::stream)
            .toList();

    private EncodingFunctions() {}

    private static Term digits(Arguments arguments, Function<byte[], String> writer) {
        Type type = arguments.type(0);
        return Terms.java(STRING, values -> Bytes.of(writer.apply(bytesOf(type, values[0]))), arguments.get(0));
    }

    /** A whole number is written as people read it, and a float or a decimal as it lies in memory. */
    private static byte[] bytesOf(Type type, Object value) {
        if (value instanceof Bytes bytes) {
            return bytes.array();
        }
        if (value instanceof Double number) {
            ByteBuffer buffer = ByteBuffer.allocate(type == FLOAT32 ? 4 : 8).order(ByteOrder.LITTLE_ENDIAN);
            return (type == FLOAT32 ? buffer.putFloat(number.floatValue()) : buffer.putDouble(number)).array();
        }
        if (type instanceof DecimalType decimal) {
            int size = decimal.precision() <= 9 ? 4 : decimal.precision() <= 18 ? 8 : 16;
            return lowBytes((BigInteger) value, size, ByteOrder.LITTLE_ENDIAN);
        }
        if (value instanceof BigInteger wide) {
            return lowBytes(wide, 16, ByteOrder.BIG_ENDIAN);
        }
        long number = (Long) value;
        long bits = type instanceof IntegerType integer
                ? IntegerType.of(integer.bits(), false).wrap(number)
                : number;
        int size = Long.BYTES - Long.numberOfLeadingZeros(bits | 1) / Byte.SIZE;
        return lowBytes(BigInteger.valueOf(bits), size, ByteOrder.BIG_ENDIAN);
    }

    private static byte[] lowBytes(BigInteger number, int size, ByteOrder order) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) {
            bytes[order.equals(ByteOrder.BIG_ENDIAN) ? size - 1 - i : i] =
                    number.shiftRight(i * Byte.SIZE).byteValue();
        }
        return bytes;
    }

    private static String bits(byte[] bytes) {
        StringBuilder bits = new StringBuilder();
        for (byte value : bytes) {
            bits.append(Integer.toBinaryString(0x100 | (value & 0xFF)), 1, 9);
        }
        return bits.toString();
    }

    /** Nothing is refused: as in ClickHouse, a wrong digit counts as its value says. The first byte may be short. */
    private static Bytes fromDigits(String raw, int bitsPerDigit, IntUnaryOperator valueOf) {
        int digitsPerByte = Byte.SIZE / bitsPerDigit;
        byte[] bytes = new byte[(raw.length() + digitsPerByte - 1) / digitsPerByte];
        int missing = bytes.length * digitsPerByte - raw.length();
        for (int i = 0; i < raw.length(); i++) {
            int at = (i + missing) / digitsPerByte;
            bytes[at] = (byte) ((bytes[at] << bitsPerDigit) + valueOf.applyAsInt(raw.charAt(i)));
        }
        return new Bytes(bytes);
    }

    /** A short first byte that is zero is left out, unless it is the only one. */
    private static Bytes fromBits(String raw) {
        int extra = raw.length() > Byte.SIZE ? raw.length() % Byte.SIZE : 0;
        return fromDigits(raw.startsWith("0".repeat(extra)) ? raw.substring(extra) : raw, 1, bit -> bit == '0' ? 0 : 1);
    }

    private static Term characters(Arguments arguments) {
        List<Term> codes =
                arguments.all().stream().map(code -> Casts.to(INT64, code)).toList();
        return Texts.java(
                STRING,
                codes,
                row -> IntStream.range(0, row.count())
                        .mapToObj(i -> Character.toString((int) (row.number(i) & 0xFF)))
                        .collect(joining()));
    }

    private static List<FunctionRow> codec(
            String base, Function<byte[], String> encoder, Function<String, Optional<byte[]>> decoder) {
        Function<String, Optional<Bytes>> reader = raw -> decoder.apply(raw).map(Bytes::new);
        return List.of(
                scalar("base" + base + "Encode")
                        .takes(TEXT)
                        .java(
                                STRING,
                                Texts.kernel(row -> encoder.apply(row.bytes(0).array()))),
                scalar("base" + base + "Decode")
                        .takes(TEXT)
                        .java(
                                STRING,
                                Texts.unary(raw -> reader.apply(raw)
                                        .orElseThrow(() -> new DataException(
                                                INCORRECT_DATA,
                                                "A value is not base%s. Use tryBase%1$sDecode to get an empty string for it"
                                                        .formatted(base))))),
                scalar("tryBase" + base + "Decode")
                        .takes(TEXT)
                        .java(STRING, Texts.unary(raw -> reader.apply(raw).orElse(Bytes.EMPTY))));
    }

    private static Optional<byte[]> fromBase64(String raw, boolean needsPadding) {
        String digits = SPACES.matcher(raw).replaceAll("");
        try {
            return needsPadding && digits.length() % 4 != 0
                    ? Optional.empty()
                    : Optional.of(Base64.getDecoder().decode(digits));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
