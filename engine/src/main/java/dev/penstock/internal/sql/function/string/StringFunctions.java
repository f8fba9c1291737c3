package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.List;
import java.util.function.UnaryOperator;

/** Measures strings, and changes their case and direction. */
public final class StringFunctions {
    private static final ParameterType IDENTIFIER = new ParameterType(
            "UUID or IP address",
            type -> type.kind() == TypeKind.UUID || type.kind() == TypeKind.IPV4 || type.kind() == TypeKind.IPV6);

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("length", "octet_length")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(arguments -> length(arguments.get(0), TextUnit.BYTE)),
            scalar("lengthUTF8", "char_length", "character_length")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(arguments -> length(arguments.get(0), TextUnit.CHARACTER)),
            isDefault("empty", TEXT, "="),
            isDefault("notEmpty", TEXT, "<>"),
            isDefault("empty", IDENTIFIER, "="),
            isDefault("notEmpty", IDENTIFIER, "<>"),
            scalar("lower", "lcase")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(change(TextUnit.BYTE::lower)),
            scalar("upper", "ucase")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(change(TextUnit.BYTE::upper)),
            scalar("lowerUTF8").takes(PLAIN_STRING).with(PROPAGATES_NULLS).by(change(TextUnit.CHARACTER::lower)),
            scalar("upperUTF8").takes(PLAIN_STRING).with(PROPAGATES_NULLS).by(change(TextUnit.CHARACTER::upper)),
            scalar("reverse").takes(TEXT).with(ANY_CASE, PROPAGATES_NULLS).by(change(TextUnit.BYTE::reverse)),
            scalar("reverseUTF8").takes(PLAIN_STRING).with(PROPAGATES_NULLS).by(change(TextUnit.CHARACTER::reverse)),
            scalar("initcap")
                    .takes(PLAIN_STRING)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(change(StringFunctions::capitalized)),
            scalar("initcapUTF8")
                    .takes(PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .by(change(texts ->
                            TextUnit.CHARACTER.recased(texts, capitalized(texts), StringFunctions::capitalized))),
            scalar("extractTextFromHTML").takes(PLAIN_STRING).kernel(STRING, Kernels.bytesToBytes(HtmlText::extract)),
            scalar("ascii")
                    .takes(TEXT)
                    .with(ANY_CASE)
                    .kernel(INT32, Kernels.bytesToLong((text, from, to) -> from == to ? 0 : text[from] & 0xFF)),
            scalar("isValidASCII", "isASCII").takes(TEXT).with(PROPAGATES_NULLS).condition("strlen({0}) = length({0})"),
            scalar("isValidUTF8")
                    .takes(TEXT)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> StringTerms.ifValidUtf8(
                            arguments.all(),
                            new Constant(UINT8, 1L),
                            StringTerms.java(
                                    UINT8,
                                    arguments.all(),
                                    row -> valid(row.bytes(0)).equals(row.bytes(0))))),
            scalar("toValidUTF8")
                    .takes(PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> StringTerms.ifValidUtf8(
                            arguments.all(),
                            arguments.get(0),
                            StringTerms.java(STRING, arguments.all(), row -> valid(row.bytes(0))))));

    private StringFunctions() {}

    private static Term length(Term text, TextUnit unit) {
        return Terms.kernel(UINT64, Kernels.bytesToLong(unit::length), text);
    }

    private static FunctionDefinition isDefault(String name, ParameterType parameter, String operator) {
        return scalar(name)
                .takes(parameter)
                .with(PROPAGATES_NULLS)
                .by(arguments -> Terms.condition(
                        "{0} " + operator + " {1}", arguments.get(0), Constant.defaultOf(arguments.type(0))));
    }

    private static FunctionBinder change(UnaryOperator<BytesColumn> function) {
        return arguments ->
                Terms.kernel(arguments.type(0), input -> function.apply(input.strings(0)), arguments.get(0));
    }

    private static BytesColumn capitalized(BytesColumn texts) {
        BytesColumn lower = TextUnit.BYTE.lower(texts);
        byte[] text = lower.data();
        for (int row = 0; row < lower.size(); row++) {
            boolean afterWord = false;
            for (int at = lower.start(row); at < lower.end(row); at++) {
                if (!afterWord && Ascii.isLetter(text[at])) {
                    text[at] = (byte) (text[at] - 'a' + 'A');
                }
                afterWord = StringTerms.isAlphanumeric(text[at]);
            }
        }
        return lower;
    }

    private static String capitalized(String text) {
        StringBuilder result = new StringBuilder();
        boolean afterWord = false;
        for (int character : text.codePoints().toArray()) {
            boolean inWord = Character.isLetterOrDigit(character);
            int recased = afterWord ? Character.toLowerCase(character) : Character.toUpperCase(character);
            result.appendCodePoint(inWord ? recased : character);
            afterWord = inWord;
        }
        return result.toString();
    }

    /** One replacement character stands for each run of invalid bytes, and for a character that the end cuts short. */
    private static Bytes valid(Bytes bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer input = ByteBuffer.wrap(bytes.array());
        CharBuffer output = CharBuffer.allocate(bytes.length());
        int afterReplacement = -1;
        while (decoder.decode(input, output, true).isError()) {
            if (output.position() != afterReplacement) {
                afterReplacement = output.put('\uFFFD').position();
            }
            int size = TextUnit.leadingOnes(input.get());
            if (size <= 4 && size - 1 > input.remaining()) {
                input.position(input.limit());
            }
        }
        return Bytes.of(output.flip().toString());
    }
}
