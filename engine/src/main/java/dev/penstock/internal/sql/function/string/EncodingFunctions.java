package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_STRING_SIZE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.binary.MemoryLayout;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.binary.Base58;

/** Writes bytes as digits and letters, and reads them back. */
public final class EncodingFunctions {
    private static final byte[] DIGITS = Bytes.of("0123456789ABCDEF").array();
    private static final Pattern SPACES = Pattern.compile("[ \\t\\n\\f\\r]");

    /** The work of Base58 grows with the square of the length. */
    private static final int MAXIMUM_BASE58_BYTES = 10_000;

    private static final Base58 BASE58 = Base58.builder()
            .setMaxEncodeLength(MAXIMUM_BASE58_BYTES)
            .setMaxDecodeLength(MAXIMUM_BASE58_BYTES)
            .get();

    private static final ParameterType BINARY = new ParameterType(
            "Number, String, Date, DateTime, UUID or IP address",
            type -> type.isNumber()
                    || type.isText()
                    || Set.of(TypeKind.DATE, TypeKind.DATE_TIME, TypeKind.UUID, TypeKind.IPV4, TypeKind.IPV6)
                            .contains(type.kind()));

    public static final List<FunctionDefinition> ROWS = Stream.of(
                    List.of(
                            scalar("hex")
                                    .takes(BINARY)
                                    .with(ANY_CASE, PROPAGATES_NULLS)
                                    .by(arguments -> digits(arguments, 4)),
                            scalar("bin")
                                    .takes(BINARY)
                                    .with(ANY_CASE, PROPAGATES_NULLS)
                                    .by(arguments -> digits(arguments, 1)),
                            scalar("unhex")
                                    .takes(TEXT)
                                    .with(ANY_CASE)
                                    .kernel(
                                            STRING,
                                            Kernels.bytesToBytes((text, from, to, result) ->
                                                    fromDigits(text, from, to, 4, Ascii::hexDigit, result))),
                            scalar("unbin")
                                    .takes(TEXT)
                                    .with(ANY_CASE)
                                    .kernel(STRING, Kernels.bytesToBytes(EncodingFunctions::fromBits)),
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
                    codec(
                            "58",
                            bytes -> BASE58.encodeToString(withinBase58Limit(bytes)),
                            EncodingFunctions::fromBase58))
            .flatMap(List::stream)
            .toList();

    private EncodingFunctions() {}

    private static Term digits(Arguments arguments, int bitsPerDigit) {
        return Terms.kernel(
                STRING, input -> digits(bytesOf(input.type(0), input.column(0)), bitsPerDigit), arguments.get(0));
    }

    private static BytesColumn digits(BytesColumn values, int bitsPerDigit) {
        int digitsPerByte = Byte.SIZE / bitsPerDigit;
        int length = values.start(values.size());
        byte[] bytes = values.data();
        byte[] digits = new byte[Math.multiplyExact(length, digitsPerByte)];
        for (int digit = 0; digit < digitsPerByte; digit++) {
            int shift = Byte.SIZE - bitsPerDigit * (digit + 1);
            for (int at = 0; at < length; at++) {
                digits[at * digitsPerByte + digit] = DIGITS[(bytes[at] >> shift) & ((1 << bitsPerDigit) - 1)];
            }
        }
        int[] starts = new int[values.size() + 1];
        Arrays.setAll(starts, row -> values.start(row) * digitsPerByte);
        return BytesColumn.of(digits, starts);
    }

    /** A whole number is written as people read it, and a float or a decimal as it lies in memory. */
    private static BytesColumn bytesOf(Type type, Column column) {
        if (!(column instanceof LongColumn numbers)) {
            // The bytes of an IPv6 address are in the order of its text, which is how a UUID is written too.
            return MemoryLayout.bytes(type == SimpleType.UUID ? SimpleType.IPV6 : type, column);
        }
        IntegerType unsigned = IntegerType.of(type instanceof IntegerType integer ? integer.bits() : Long.SIZE, false);
        BytesColumn bytes = BytesColumn.withCapacity(numbers.size(), numbers.size() * Long.BYTES);
        byte[] word = new byte[Long.BYTES];
        for (int row = 0; row < numbers.size(); row++) {
            long bits = unsigned.wrap(numbers.getLong(row));
            LittleEndianWords.set(word, 0, Long.reverseBytes(bits));
            bytes.add(word, Long.numberOfLeadingZeros(bits | 1) / Byte.SIZE, Long.BYTES);
        }
        return bytes;
    }

    /** Nothing is refused: as in ClickHouse, a wrong digit counts as its value says. The first byte may be short. */
    private static void fromDigits(
            byte[] text, int from, int to, int bitsPerDigit, IntUnaryOperator valueOf, BytesColumn result) {
        int digitsPerByte = Byte.SIZE / bitsPerDigit;
        int value = 0;
        for (int at = from; at < to; at++) {
            value = (value << bitsPerDigit) + valueOf.applyAsInt(text[at] & 0xFF);
            if (((to - at - 1) & (digitsPerByte - 1)) == 0) {
                result.write((byte) value);
                value = 0;
            }
        }
    }

    /** A short first byte that is zero is left out, unless it is the only one. */
    private static void fromBits(byte[] text, int from, int to, BytesColumn result) {
        int whole = to - from > Byte.SIZE ? from + (to - from) % Byte.SIZE : from;
        int zeros = from;
        while (zeros < whole && text[zeros] == '0') {
            zeros++;
        }
        fromDigits(text, zeros == whole ? whole : from, to, 1, bit -> bit == '0' ? 0 : 1, result);
    }

    private static Term characters(Arguments arguments) {
        List<Term> codes =
                arguments.all().stream().map(code -> Casts.to(INT64, code)).toList();
        return StringTerms.java(
                STRING,
                codes,
                row -> IntStream.range(0, row.count())
                        .mapToObj(i -> Character.toString((int) (row.number(i) & 0xFF)))
                        .collect(joining()));
    }

    private static List<FunctionDefinition> codec(
            String base, Function<byte[], String> encoder, Function<String, Optional<byte[]>> decoder) {
        Function<String, Optional<Bytes>> reader = raw -> decoder.apply(raw).map(Bytes::new);
        return List.of(
                scalar("base" + base + "Encode")
                        .takes(TEXT)
                        .java(
                                STRING,
                                StringTerms.kernel(
                                        row -> encoder.apply(row.bytes(0).array()))),
                scalar("base" + base + "Decode")
                        .takes(TEXT)
                        .java(
                                STRING,
                                StringTerms.unary(raw -> reader.apply(raw)
                                        .orElseThrow(() -> new DataException(
                                                INCORRECT_DATA,
                                                "A value is not base%s. Use tryBase%1$sDecode to get an empty string for it"
                                                        .formatted(base))))),
                scalar("tryBase" + base + "Decode")
                        .takes(TEXT)
                        .java(STRING, StringTerms.unary(raw -> reader.apply(raw).orElse(Bytes.EMPTY))));
    }

    private static Optional<byte[]> fromBase58(String raw) {
        try {
            return Optional.of(BASE58.decode(withinBase58Limit(raw.getBytes(ISO_8859_1))));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static byte[] withinBase58Limit(byte[] bytes) {
        if (bytes.length > MAXIMUM_BASE58_BYTES) {
            throw new DataException(
                    TOO_LARGE_STRING_SIZE, "Base58 takes at most " + MAXIMUM_BASE58_BYTES + " bytes. Use base64");
        }
        return bytes;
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
