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

import com.google.common.io.BaseEncoding;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.codec.binary.Base58;

/** Writes bytes as digits and letters, and reads them back. */
public final class EncodingFunctions {
    /** The work of Base58 grows with the square of the length. */
    private static final int MAXIMUM_BASE58_BYTES = 10_000;

    private static final Base58 BASE58 = Base58.builder()
            .setMaxEncodeLength(MAXIMUM_BASE58_BYTES)
            .setMaxDecodeLength(MAXIMUM_BASE58_BYTES)
            .get();

    private static final ParameterType BINARY = new ParameterType(
            "Number, String, Date, DateTime, UUID, IP address or state",
            type -> type.isNumber()
                    || type instanceof WideIntegerType
                    || type instanceof AggregateFunctionType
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
                                    .kernel(STRING, input -> fromHex(input.strings(0))),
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
                    codec("64", Base64.getEncoder()::encode, text -> fromBase64(text, false)),
                    codec("64URL", Base64.getUrlEncoder().withoutPadding()::encode, text -> fromBase64(text, true)),
                    codec(
                            "32",
                            bytes -> Bytes.of(BaseEncoding.base32().encode(bytes))
                                    .array(),
                            EncodingFunctions::fromBase32),
                    codec("58", bytes -> BASE58.encode(withinBase58Limit(bytes)), EncodingFunctions::fromBase58))
            .flatMap(List::stream)
            .toList();

    private EncodingFunctions() {}

    private static Term digits(Arguments arguments, int bitsPerDigit) {
        Term value = arguments.type(0) instanceof AggregateFunctionType
                ? arguments.call(
                        "formatRow",
                        Constant.of("RowBinary"),
                        arguments.get(0),
                        new Constant(StringTerms.STRINGS, List.of(Bytes.EMPTY, Bytes.EMPTY)))
                : arguments.get(0);
        return Terms.kernel(STRING, input -> digits(bytesOf(input.type(0), input.column(0)), bitsPerDigit), value);
    }

    private static BytesColumn digits(BytesColumn values, int bitsPerDigit) {
        int digitsPerByte = Byte.SIZE / bitsPerDigit;
        int length = values.start(values.size());
        byte[] bytes = Arrays.copyOf(values.data(), length + Integer.BYTES);
        byte[] digits = new byte[Math.multiplyExact(bytes.length, digitsPerByte)];
        if (digitsPerByte == 2) {
            for (int at = 0; at < length; at += Integer.BYTES) {
                LittleEndianWords.set(digits, 2 * at, hexDigits(LittleEndianWords.getInt(bytes, at)));
            }
        } else {
            for (int at = 0; at < length; at++) {
                // The product has a copy of the byte every nine bits, which puts one of its bits at the top of each
                // byte.
                long bits = (((bytes[at] & 0xFF) * 0x8040201008040201L) >>> 7) & 0x0101010101010101L;
                LittleEndianWords.set(digits, Byte.SIZE * at, bits | 0x3030303030303030L);
            }
        }
        int[] starts = new int[values.size() + 1];
        Arrays.setAll(starts, row -> values.start(row) * digitsPerByte);
        return BytesColumn.of(digits, starts);
    }

    /** The eight digits of four bytes. */
    private static long hexDigits(int four) {
        long pairs = (Integer.toUnsignedLong(four) | Integer.toUnsignedLong(four) << 16) & 0x0000FFFF0000FFFFL;
        long bytes = (pairs | pairs << 8) & 0x00FF00FF00FF00FFL;
        long values = (bytes >>> 4 | bytes << 8) & 0x0F0F0F0F0F0F0F0FL;
        long letters = (values + 0x0606060606060606L) >>> 4 & 0x0101010101010101L;
        return values + 0x3030303030303030L + ('A' - '9' - 1) * letters;
    }

    /** A whole number is written as people read it, and a float or a decimal as it lies in memory. */
    private static BytesColumn bytesOf(Type type, Column column) {
        if (type instanceof WideIntegerType) {
            BytesColumn stored = ClickHouseValueLayout.bytes(type, column);
            return BytesColumn.of(stored.size(), (row, result) -> {
                int highest = stored.end(row) - 1;
                while (highest > stored.start(row) && stored.data()[highest] == 0) {
                    highest--;
                }
                for (int at = highest; at >= stored.start(row); at--) {
                    result.write(stored.data()[at]);
                }
            });
        }
        if (!(column instanceof LongColumn numbers)) {
            // The bytes of an IPv6 address are in the order of its text, which is how a UUID is written too.
            return ClickHouseValueLayout.bytes(type == SimpleType.UUID ? SimpleType.IPV6 : type, column);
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
    private static BytesColumn fromHex(BytesColumn texts) {
        byte[] text = texts.data();
        byte[] bytes = new byte[texts.start(texts.size()) / 2 + texts.size()];
        int[] starts = new int[texts.size() + 1];
        int length = 0;
        for (int row = 0; row < texts.size(); row++) {
            int at = texts.start(row);
            if (texts.length(row) % 2 == 1) {
                bytes[length++] = (byte) Ascii.hexDigit(text[at++]);
            }
            for (int end = texts.end(row); at < end; at += 2) {
                bytes[length++] = (byte) ((Ascii.hexDigit(text[at]) << 4) + Ascii.hexDigit(text[at + 1]));
            }
            starts[row + 1] = length;
        }
        return BytesColumn.of(bytes, starts);
    }

    /** A short first byte that is zero is left out, unless it is the only one. */
    private static void fromBits(byte[] text, int from, int to, BytesColumn result) {
        int whole = to - from > Byte.SIZE ? from + (to - from) % Byte.SIZE : from;
        int zeros = from;
        while (zeros < whole && text[zeros] == '0') {
            zeros++;
        }
        int value = 0;
        for (int at = zeros == whole ? whole : from; at < to; at++) {
            value = value << 1 | (text[at] == '0' ? 0 : 1);
            if ((to - at - 1) % Byte.SIZE == 0) {
                result.write((byte) value);
                value = 0;
            }
        }
    }

    private static Term characters(Arguments arguments) {
        List<Term> codes =
                arguments.all().stream().map(code -> Casts.to(INT64, code)).toList();
        ColumnKernel kernel = input -> BytesColumn.of(input.rowCount(), (row, result) -> {
            for (int i = 0; i < input.argumentCount(); i++) {
                result.write((byte) input.longs(i).getLong(row));
            }
        });
        return KernelCall.of(STRING, kernel, codes);
    }

    private static List<FunctionDefinition> codec(
            String base, UnaryOperator<byte[]> encoder, Function<byte[], Optional<byte[]>> decoder) {
        String refusal = "A value is not base%s. Use tryBase%1$sDecode to get an empty string for it".formatted(base);
        return List.of(
                ofCopy("base" + base + "Encode", encoder),
                ofCopy(
                        "base" + base + "Decode",
                        text -> decoder.apply(text).orElseThrow(() -> new DataException(INCORRECT_DATA, refusal))),
                ofCopy("tryBase" + base + "Decode", text -> decoder.apply(text).orElse(Bytes.EMPTY.array())));
    }

    /** For a library that takes only whole arrays. The function may change the array that it gets. */
    private static FunctionDefinition ofCopy(String name, UnaryOperator<byte[]> function) {
        return scalar(name)
                .takes(TEXT)
                .kernel(
                        STRING,
                        Kernels.bytesToBytes((text, from, to, result) ->
                                result.write(new Bytes(function.apply(Arrays.copyOfRange(text, from, to))))));
    }

    /** Only what encoding gives is taken, in either case. */
    private static Optional<byte[]> fromBase32(byte[] text) {
        BaseEncoding base32 = BaseEncoding.base32().ignoreCase();
        String digits = new String(text, StandardCharsets.ISO_8859_1);
        return Optional.of(digits)
                .filter(base32::canDecode)
                .map(base32::decode)
                .filter(bytes -> base32.encode(bytes).equalsIgnoreCase(digits));
    }

    private static Optional<byte[]> fromBase58(byte[] text) {
        try {
            return Optional.of(BASE58.decode(withinBase58Limit(text)));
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

    /** Spaces do not count. The form for URLs has two digits of its own, and needs no padding. */
    private static Optional<byte[]> fromBase64(byte[] text, boolean isForUrl) {
        int length = 0;
        for (byte digit : text) {
            if (digit > ' ' || " \t\n\f\r".indexOf(digit) < 0) {
                text[length++] = isForUrl && digit == '-' ? (byte) '+' : isForUrl && digit == '_' ? (byte) '/' : digit;
            }
        }
        try {
            return !isForUrl && length % 4 != 0
                    ? Optional.empty()
                    : Optional.of(Base64.getDecoder().decode(Arrays.copyOf(text, length)));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
