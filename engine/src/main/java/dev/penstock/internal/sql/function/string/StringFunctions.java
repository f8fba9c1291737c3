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
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;

/** Measures strings, and changes their case and direction. */
public final class StringFunctions {
    private static final ParameterType IDENTIFIER = new ParameterType(
            "UUID or IP address",
            type -> type.kind() == TypeKind.UUID || type.kind() == TypeKind.IPV4 || type.kind() == TypeKind.IPV6);

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("length", "octet_length")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(StringFunctions::length),
            scalar("lengthUTF8", "char_length", "character_length")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(arguments -> StringTerms.ifValidUtf8(
                            arguments.all(),
                            Terms.sql(UINT64, "length({0})", arguments.all()),
                            Terms.java(UINT64, StringTerms.unary(TextUnit.CHARACTER::length), arguments.get(0)))),
            isDefault("empty", TEXT, "="),
            isDefault("notEmpty", TEXT, "<>"),
            isDefault("empty", IDENTIFIER, "="),
            isDefault("notEmpty", IDENTIFIER, "<>"),
            scalar("lower", "lcase")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(change("lower", TextUnit.BYTE::lower)),
            scalar("upper", "ucase")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(change("upper", TextUnit.BYTE::upper)),
            scalar("lowerUTF8")
                    .takes(PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .by(change("lower", TextUnit.CHARACTER::lower)),
            scalar("upperUTF8")
                    .takes(PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .by(change("upper", TextUnit.CHARACTER::upper)),
            scalar("reverse")
                    .takes(TEXT)
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .by(arguments ->
                            Terms.java(arguments.type(0), StringTerms.unary(TextUnit.BYTE::reverse), arguments.get(0))),
            scalar("reverseUTF8").takes(PLAIN_STRING).java(STRING, StringTerms.unary(TextUnit.CHARACTER::reverse)),
            scalar("initcap")
                    .takes(PLAIN_STRING)
                    .with(ANY_CASE)
                    .java(STRING, StringTerms.unary(raw -> capitalized(raw, StringTerms::isAlphanumeric))),
            scalar("initcapUTF8")
                    .takes(PLAIN_STRING)
                    .java(
                            STRING,
                            StringTerms.unary(raw ->
                                    TextUnit.recased(raw, text -> capitalized(text, Character::isLetterOrDigit)))),
            scalar("ascii")
                    .takes(TEXT)
                    .with(ANY_CASE)
                    .java(INT32, StringTerms.unary(raw -> raw.isEmpty() ? 0 : (int) raw.charAt(0))),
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

    /** A stray byte takes four in DuckDB. */
    private static Term length(Arguments arguments) {
        Term text = arguments.get(0);
        return StringTerms.ifAscii(
                text,
                Terms.sql(UINT64, "strlen({0})", text),
                Terms.sql(
                        UINT64,
                        "strlen({0}) - 3 * len(regexp_extract_all({0}, {1}))",
                        text,
                        Constant.of("[" + StringTerms.STRAY_RANGE + "]")));
    }

    private static FunctionDefinition isDefault(String name, ParameterType parameter, String operator) {
        return scalar(name)
                .takes(parameter)
                .with(PROPAGATES_NULLS)
                .by(arguments -> Terms.condition(
                        "{0} " + operator + " {1}", arguments.get(0), Constant.defaultOf(arguments.type(0))));
    }

    private static FunctionBinder change(String sqlFunction, Function<String, Object> function) {
        return arguments -> StringTerms.ifAscii(
                arguments.get(0),
                Terms.sql(arguments.type(0), sqlFunction + "({0})", arguments.get(0)),
                Terms.java(arguments.type(0), StringTerms.unary(function), arguments.get(0)));
    }

    private static String capitalized(String text, IntPredicate isInWord) {
        StringBuilder result = new StringBuilder();
        boolean afterWord = false;
        for (int character : text.codePoints().toArray()) {
            boolean inWord = isInWord.test(character);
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
