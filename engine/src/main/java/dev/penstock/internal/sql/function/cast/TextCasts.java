package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.IntegerType.INT16;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Casts from and to String. The commonest spellings are converted in SQL, and all others by the Java parsers and
 * printers.
 */
final class TextCasts {
    private static final String DATE = "(19[7-9]|20[0-9])[0-9]-[0-9][0-9]-[0-9][0-9]";
    private static final String TIME = "[ T]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]";

    private TextCasts() {}

    /** For a Nullable target, text that is no value gives NULL. */
    static Term parse(Type target, Term text) {
        Type bare = target.bare();
        if (text.type() instanceof FixedStringType fixed && !bare.isText()) {
            return fixed.length() == 16 && (bare == SimpleType.IPV6 || bare == SimpleType.UUID)
                    ? EnumAndAddressCasts.fromBytes(bare, text)
                    : parse(
                            target,
                            bare.isInteger() || bare instanceof WideIntegerType || target instanceof DecimalType
                                    ? orZero(print(text))
                                    : print(text));
        }
        return parse(target, text, ValueParsers.forCast(target), TIME + "(\\.[0-9]+)?Z?");
    }

    /** The functions that give NULL or a default read fewer spellings of a time than CAST does. */
    static Term parseOrNull(Type bare, Term text) {
        Type target = bare.nullable();

        return bare.isDateTime()
                ? parse(
                        target,
                        text.type() instanceof FixedStringType ? keepingBlank(text) : text,
                        ValueParsers.forBasicTime(target),
                        bare.kind() == TypeKind.DATE_TIME ? TIME : TIME + "(\\.[0-9]+)?")
                : parse(target, text);
    }

    private static Term parse(Type target, Term text, ValueParser parser, String timePattern) {
        Type bare = target.bare();
        Conversion conversion = new Conversion(target, value -> parser.parseBoxed(target, (Bytes) value));
        // An exception for each row of junk would be slow.
        String candidate = bare.kind() == TypeKind.INTEGER ? matches("[-+]?[0-9]+") : "{0} <> ''";
        String rest = target.isNullable() && bare.isNumber() ? "CASE WHEN " + candidate + " THEN {1} END" : "{1}";
        return plainSpelling(bare, timePattern)
                .map(sql -> "coalesce(CASE WHEN " + sql + " END, " + rest + ")")
                .map(sql -> target.isNullable() ? conversion.ofCases(text, sql) : conversion.ofShortcut(text, sql))
                .orElseGet(() -> conversion.of(text));
    }

    /** Drops the padding of a FixedString, unless that would leave the empty text, which reads as a time. */
    private static Term keepingBlank(Term text) {
        return new Conversion(
                        SimpleType.STRING,
                        value -> withoutPadding((Bytes) value).length() == 0 ? value : withoutPadding((Bytes) value))
                .of(text);
    }

    /** A FixedString of nothing but padding reads as zero. */
    private static Term orZero(Term text) {
        return new Conversion(SimpleType.STRING, value -> value.equals(Bytes.EMPTY) ? Bytes.of("0") : value)
                .ofCases(text, "CASE WHEN {0} = '' THEN '0' ELSE {0} END");
    }

    /** A condition and its result, which may still be NULL. */
    private static Optional<String> plainSpelling(Type type, String timePattern) {
        String cast = " THEN TRY_CAST({0} AS {type})";
        return Optional.ofNullable(
                switch (type.kind()) {
                    case INTEGER -> "CAST(TRY_CAST({0} AS {type}) AS VARCHAR) = {0}" + cast;
                    case FLOAT -> "strlen({0}) < 30 AND " + matches("-?[0-9]+(\\.[0-9]+)?") + cast;
                    case DECIMAL -> {
                        int scale = Types.scale(type);
                        yield matches("-?[0-9]+" + (scale == 0 ? "" : "(\\.[0-9]{1," + scale + "})?")) + cast;
                    }
                    case UUID -> "CAST(TRY_CAST({0} AS UUID) AS VARCHAR) = {0}" + cast;
                    case DATE, DATE32 -> matches(DATE) + cast;
                    case DATE_TIME, DATE_TIME64 -> {
                        ZonedType time = (ZonedType) type;
                        int length = time.scale() == 0 ? 19 : 20 + time.scale();
                        yield TimeZoneTerms.isUtc(time.zone())
                                ? matches(DATE + timePattern) + " THEN TRY_CAST(left({0}, " + length + ") AS {type})"
                                : null;
                    }
                    default -> null;
                });
    }

    private static String matches(String pattern) {
        return "regexp_full_match({0}, '" + pattern + "')";
    }

    static Term print(Term term) {
        Type source = term.type();
        if (source.isText()) {
            return new Conversion(SimpleType.STRING, value -> withoutPadding((Bytes) value))
                    .of(term, "rtrim({0}, chr(0))");
        }
        ValuePrinter printer = ValuePrinters.plain(source);
        Conversion conversion = new Conversion(SimpleType.STRING, value -> printer.printBoxed(source, value));
        return switch (source.kind()) {
            case BOOL, INTEGER, INTERVAL, UUID, DATE -> conversion.of(term, "{0}");
            case DATE_TIME ->
                TimeZoneTerms.isUtc(((ZonedType) source).zone()) ? conversion.of(term, "{0}") : conversion.of(term);
            case ENUM -> term instanceof Constant ? conversion.of(term) : names(conversion, term);
            default -> conversion.of(term);
        };
    }

    private static Term names(Conversion conversion, Term term) {
        List<EnumType.Element> elements = ((EnumType) term.type()).elements();
        Constant values = new Constant(
                new ArrayType(INT16),
                elements.stream().map(element -> (long) element.value()).toList());
        Constant names = new Constant(
                new ArrayType(SimpleType.STRING),
                elements.stream().map(element -> Bytes.of(element.name())).toList());
        return Terms.let(
                term,
                value -> Terms.sql(
                        SimpleType.STRING,
                        "coalesce(list_extract({1}, list_position({2}, {0})), {3})",
                        value,
                        names,
                        values,
                        conversion.of(value)));
    }

    static Bytes withoutPadding(Bytes text) {
        int length = text.length();
        while (length > 0 && text.array()[length - 1] == 0) {
            length--;
        }
        return new Bytes(Arrays.copyOf(text.array(), length));
    }
}
