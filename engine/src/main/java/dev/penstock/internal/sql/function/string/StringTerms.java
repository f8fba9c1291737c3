package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_STRING_SIZE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;

/** Helpers shared by the string functions. "Raw" text has one {@code char} for each byte. */
public final class StringTerms {
    public static final ArrayType STRINGS = new ArrayType(STRING);
    public static final ParameterType PLAIN_STRING = new ParameterType("String", type -> type == STRING);
    public static final ParameterType ARRAY_OF_STRINGS = new ParameterType(
            "Array(String)",
            type -> type instanceof ArrayType array && array.element().withoutLowCardinality() == STRING);
    public static final ParameterType TEXT_OR_ENUM =
            new ParameterType("String", type -> type.isText() || type.kind() == TypeKind.ENUM);
    public static final ParameterType UNSIGNED = new ParameterType(
            "Unsigned integer",
            type -> type.isInteger() && !IntegerType.of(type).signed());

    /** The code points of {@link InvalidUtf8Escapes}, as a range in a regular expression. */
    public static final String STRAY_RANGE = "\\x{10FF80}-\\x{10FFFF}";

    public static final int FIRST_STRAY = 0x10FF80;

    /** The most that a function which multiplies text makes for one row. */
    static final long LARGEST_RESULT_BYTES = 64 << 20;

    private static final String IS_ASCII = "strlen({0}) = length({0})";

    private StringTerms() {}

    /** The function gives raw text, a boxed value, a Boolean, an Integer, or a list of these. */
    public static Kernel unary(Function<String, Object> function) {
        return values -> boxed(function.apply(raw(values[0])));
    }

    /** Call it before building a result that may be many times as large as the arguments. */
    public static void checkSize(long sizeBytes) {
        if (sizeBytes > LARGEST_RESULT_BYTES) {
            throw new DataException(
                    TOO_LARGE_STRING_SIZE,
                    "A function would make more than " + (LARGEST_RESULT_BYTES >> 20) + " MiB of text for one row");
        }
    }

    /** The value of a pattern, unless it varies or is NULL. */
    public static Optional<Bytes> constantPattern(Arguments arguments, int index) {
        Term pattern = arguments.get(index);
        return pattern.traits().isConstant()
                ? Optional.ofNullable(
                        (Bytes) arguments.environment().evaluate(Terms.retyped(pattern, STRING.nullable())))
                : Optional.empty();
    }

    /** For re2j, which needs a String for each row anyway. The function gives what that of {@link #unary} does. */
    public static Term java(Type type, List<Term> operands, Function<KernelArguments, Object> function) {
        return new KernelCall(type, values -> boxed(function.apply(new KernelArguments(values))), operands);
    }

    public static String raw(Object bytes) {
        return new String(((Bytes) bytes).array(), ISO_8859_1);
    }

    public static Bytes bytes(String raw) {
        return new Bytes(raw.getBytes(ISO_8859_1));
    }

    /** An Enum is its name. The zeros that end a FixedString stay. */
    public static Term text(Term term) {
        return term.type().isText() ? term : Casts.to(STRING, term);
    }

    /**
     * Uses the fast term for rows whose text is ASCII, where DuckDB's characters are bytes, and the other term for the
     * rest.
     */
    public static Term ifAscii(Term text, Term usual, Term otherwise) {
        if (text instanceof Constant constant && constant.value() instanceof Bytes bytes) {
            return isAscii(bytes) ? usual : otherwise;
        }
        return either(Terms.condition(IS_ASCII, text), usual, otherwise);
    }

    /**
     * Uses the fast term for rows whose texts are valid UTF-8, since such text can only match at character boundaries.
     */
    public static Term ifValidUtf8(List<Term> texts, Term usual, Term otherwise) {
        List<Term> tests = new ArrayList<>();
        for (Term text : texts) {
            if (!(text instanceof Constant constant && constant.value() instanceof Bytes bytes)) {
                tests.add(Terms.condition(
                        IS_ASCII + " OR NOT regexp_matches({0}, {1})", text, Constant.of("[" + STRAY_RANGE + "]")));
            } else if (!isValidUtf8(bytes)) {
                return otherwise;
            }
        }
        return tests.isEmpty()
                ? usual
                : either(Terms.condition(UINT8, Terms.holes(tests.size(), "{%d?}", " AND "), tests), usual, otherwise);
    }

    static Term either(Term test, Term usual, Term otherwise) {
        return Terms.sql(usual.type(), "CASE WHEN {0?} THEN {1} ELSE {2} END", test, usual, otherwise);
    }

    /** A copy through Java, which joins stray bytes that have come together into the characters that they now form. */
    static Term rejoined(Term text) {
        return Terms.kernel(STRING, input -> input.column(0), text);
    }

    public static boolean isAscii(Bytes bytes) {
        return InvalidUtf8Escapes.isAscii(bytes.array(), 0, bytes.length());
    }

    public static boolean isValidUtf8(Bytes bytes) {
        return InvalidUtf8Escapes.toText(bytes).codePoints().allMatch(codePoint -> codePoint < FIRST_STRAY);
    }

    public static boolean isValidUtf8(BytesColumn texts, int row) {
        return InvalidUtf8Escapes.isAscii(texts.data(), texts.start(row), texts.end(row))
                || isValidUtf8(texts.get(row));
    }

    /** For each value of a byte, whether it passes a test. */
    public static boolean[] byteSet(IntPredicate test) {
        boolean[] members = new boolean[1 << Byte.SIZE];
        for (int unit = 0; unit < members.length; unit++) {
            members[unit] = test.test(unit);
        }
        return members;
    }

    public static boolean isAlphanumeric(int character) {
        return Ascii.isLetter(character) || Ascii.isDigit(character);
    }

    private static Object boxed(Object result) {
        if (result instanceof String raw) {
            return bytes(raw);
        }
        if (result instanceof Boolean flag) {
            return flag ? 1L : 0L;
        }
        if (result instanceof Integer number) {
            return number.longValue();
        }
        return result instanceof List<?> list
                ? list.stream().map(StringTerms::boxed).toList()
                : result;
    }
}
