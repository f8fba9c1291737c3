package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_BOOL;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_STRING_SIZE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.spi.ErrorCode;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Creates the text parser for a type. Parsers may be shared between threads. */
public final class ValueParsers {
    private static final int SHORTEST_TIMESTAMP = 5;
    private static final List<String> TRUE_WORDS = List.of("true", "1", "t", "y", "yes", "on", "enable", "enabled");
    private static final List<String> FALSE_WORDS = List.of("false", "0", "f", "n", "no", "off", "disable", "disabled");

    private ValueParsers() {}

    /** The error for a value that its type could only hold changed. */
    public static DataException lossyValueError(Type type, String value) {
        return new DataException(
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                "%s cannot hold %s. Correct the value or the type, or set %s = 1 to store another value in its place"
                        .formatted(type, value, FormatSettings.ALLOW_LOSSY_VALUES.name()));
    }

    /** As input formats read a value. Containers are read from their literal form, such as {@code ['a','b']}. */
    public static ValueParser forInput(Type type, Settings settings) {
        return of(type, ParseRules.input(settings));
    }

    /**
     * As input formats read a value that has no quotes where text would have them. A number then stands for days,
     * ticks or the value of an Enum, but a time with a fraction is in seconds. The type must be bare.
     */
    public static ValueParser forUnquoted(Type type, Settings settings) {
        ParseRules reading = ParseRules.input(settings);
        return type.isDateTime() ? dateTime(type, reading).fromTicksOrSeconds() : unquoted(type, reading);
    }

    /** Whether the empty text is a value of the type. For any other type it can only mean that the value is missing. */
    public static boolean takesEmptyText(Type type) {
        return type.bare().isText()
                || type.isDynamic()
                || (type.bare() instanceof EnumType enumType
                        && enumType.elements().stream()
                                .anyMatch(element -> element.name().isEmpty()));
    }

    /**
     * As {@code CAST} and {@code toInt32} read a String, which wraps and clamps as ClickHouse does. For a Nullable
     * type, text that is no value gives NULL.
     */
    public static ValueParser forCast(Type type) {
        if (!type.isNullable()) {
            return of(type, ParseRules.CAST);
        }
        // An integer that does not fit gives NULL too, where a plain type wraps it.
        boolean integer = type.bare() instanceof IntegerType || type.bare() instanceof WideIntegerType;
        return orDefault(of(type, new ParseRules(ParseRules.CAST.settings(), true, !integer)), type);
    }

    /** As {@code toDateTimeOrNull} reads a String: only in the basic spellings. The type must be Nullable. */
    public static ValueParser forBasicTime(Type type) {
        Settings basic = ParseRules.CAST.settings().with(Map.of(FormatSettings.DATE_TIME_INPUT.name(), "basic"));
        ValueParser parser = orDefault(of(type, new ParseRules(basic, true, true)), type);
        return (bytes, from, to, column) -> {
            int end = Ascii.digitsEnd(bytes, from, to);
            if (from == to && type.bare().kind() == TypeKind.DATE_TIME64) {
                column.append(0L);
            } else if (end - from < SHORTEST_TIMESTAMP && (end == to || bytes[end] == '.')) {
                column.append(null);
            } else {
                parser.parse(bytes, from, to, column);
            }
        };
    }

    /**
     * As {@code parseDateTimeBestEffort} and its siblings read a String.
     *
     * @param type a DateTime or a DateTime64
     * @param monthFirst whether 03/02 is in March
     * @param clock gives the year to a date that has none
     */
    public static ValueParser forBestEffort(Type type, boolean monthFirst, InstantSource clock) {
        return new DateTimeParser(
                type,
                monthFirst ? DateTimeParser.Style.BEST_EFFORT_US : DateTimeParser.Style.BEST_EFFORT,
                ParseRules.CAST,
                clock);
    }

    /** Appends what a NULL in the input becomes, or throws a DataException if the type cannot take one. */
    public static Consumer<Column> forNull(Type type, Settings settings) {
        return nullValue(type, ParseRules.input(settings));
    }

    static Consumer<Column> nullValue(Type type, ParseRules reading) {
        if (!type.isNullable() && !type.isDynamic() && !reading.settings().get(FormatSettings.NULL_AS_DEFAULT)) {
            return column -> {
                throw new DataException(
                        CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                        type + " cannot hold NULL. Make it Nullable, or set input_format_null_as_default = 1");
            };
        }
        if (type instanceof EnumType enumType) {
            // ClickHouse stores the number 0 here, and not the first element.
            if (reading.lossy() || enumType.elements().stream().anyMatch(element -> element.value() == 0)) {
                return column -> ((LongColumn) column).add(0);
            }
            return column -> {
                throw new DataException(
                        UNKNOWN_ELEMENT_OF_ENUM,
                        "A missing value stands for 0, which the Enum lacks. Make it Nullable, or give it a DEFAULT");
            };
        }
        Object value = DefaultValues.of(type);
        return column -> column.append(value);
    }

    static ValueParser of(Type type, ParseRules reading) {
        return switch (type.kind()) {
            case NOTHING -> refusing(type, "");
            case BOOL -> bool(reading.settings());
            case INTEGER -> NumberParsers.integer((IntegerType) type, type, reading);
            case WIDE_INTEGER -> NumberParsers.wideInteger((WideIntegerType) type, reading);
            case INTERVAL -> NumberParsers.integer(IntegerType.INT64, type, reading);
            case FLOAT -> NumberParsers.floating((FloatType) type, reading);
            case DECIMAL, WIDE_DECIMAL -> NumberParsers.decimal((DecimalType) type, reading);
            case STRING -> (bytes, from, to, column) -> ((BytesColumn) column).add(bytes, from, to);
            case FIXED_STRING -> fixedString((FixedStringType) type);
            case UUID -> UuidAndIpText::parseUuid;
            case IPV4 ->
                reading.settings().get(FormatSettings.IPV4_DEFAULT_ON_ERROR)
                        ? orDefault(UuidAndIpText::parseIpv4, type)
                        : UuidAndIpText::parseIpv4;
            case IPV6 ->
                reading.settings().get(FormatSettings.IPV6_DEFAULT_ON_ERROR)
                        ? orDefault(UuidAndIpText::parseIpv6, type)
                        : UuidAndIpText::parseIpv6;
            case ENUM -> enumeration((EnumType) type, true);
            case DATE, DATE32 -> new DateParser(type, reading);
            case DATE_TIME, DATE_TIME64 -> dateTime(type, reading);
            case AGGREGATE_FUNCTION ->
                (bytes, from, to, column) -> {
                    throw ((AggregateFunctionType) type).noTextFormError();
                };
            case LOW_CARDINALITY, SIMPLE_AGGREGATE -> of(type.withoutLowCardinality(), reading);
            case NULLABLE -> {
                ValueParser inner = of(type.bare(), reading);
                yield (bytes, from, to, column) -> inner.parse(bytes, from, to, ((NullableColumn) column).values());
            }
            case JSON -> DynamicReaders.jsonText(type, reading);
            case DYNAMIC, VARIANT -> DynamicReaders.plainText(type, reading);
            case ARRAY, MAP, TUPLE -> LiteralReaders.whole(type, reading);
        };
    }

    static ValueParser unquoted(Type type, ParseRules reading) {
        return switch (type.kind()) {
            case STRING, FIXED_STRING, UUID, IPV4, IPV6, JSON -> refusing(type, ". Put it in quotes");
            case ENUM -> enumeration((EnumType) type, false);
            case DATE, DATE32 -> new DateParser(type, reading).fromDays();
            case DATE_TIME, DATE_TIME64 -> dateTime(type, reading).fromTicks();
            default -> of(type, reading);
        };
    }

    /** Also reads {@code true} as 1 and {@code false} as 0. */
    public static ValueParser orBool(ValueParser number) {
        byte[] digits = {'0', '1'};
        return (bytes, from, to, column) -> {
            if (Ascii.isWord(bytes, from, to, "true")) {
                number.parse(digits, 1, 2, column);
            } else if (Ascii.isWord(bytes, from, to, "false")) {
                number.parse(digits, 0, 1, column);
            } else {
                number.parse(bytes, from, to, column);
            }
        };
    }

    private static ValueParser orDefault(ValueParser parser, Type type) {
        Object fallback = DefaultValues.of(type);
        return (bytes, from, to, column) -> {
            try {
                parser.parse(bytes, from, to, column);
            } catch (DataException e) {
                column.append(fallback);
            }
        };
    }

    private static ValueParser refusing(Type type, String advice) {
        return (bytes, from, to, column) -> {
            throw ParseRules.cannotParse(CANNOT_PARSE_QUOTED_STRING, bytes, from, to, type, advice);
        };
    }

    private static DateTimeParser dateTime(Type type, ParseRules reading) {
        return new DateTimeParser(type, reading.dateTimeStyle(), reading, InstantSource.system());
    }

    private static ValueParser bool(Settings settings) {
        NameIndex chosen =
                new NameIndex(List.of(settings.get(FormatSettings.FALSE_TEXT), settings.get(FormatSettings.TRUE_TEXT)));
        NameIndex words = new NameIndex(
                Stream.concat(FALSE_WORDS.stream(), TRUE_WORDS.stream()).toList());
        return (bytes, from, to, column) -> {
            int value = chosen.find(bytes, from, to);
            if (value == NameIndex.ABSENT) {
                value = Math.floorDiv(words.findInAnyCase(bytes, from, to), FALSE_WORDS.size());
            }
            if (value < 0) {
                throw ParseRules.cannotParse(
                        CANNOT_PARSE_BOOL,
                        bytes,
                        from,
                        to,
                        SimpleType.BOOL,
                        ". Write true or false, or name the words in bool_true_representation and bool_false_representation");
            }
            ((LongColumn) column).add(value);
        };
    }

    private static ValueParser fixedString(FixedStringType type) {
        return (bytes, from, to, column) -> {
            if (to - from > type.length()) {
                throw ParseRules.cannotParse(
                        TOO_LARGE_STRING_SIZE, bytes, from, to, type, ": it has " + (to - from) + " bytes");
            }
            BytesColumn strings = (BytesColumn) column;
            strings.write(bytes, from, to);
            for (int length = to - from; length < type.length(); length++) {
                strings.write((byte) 0);
            }
            strings.endValue();
        };
    }

    /** Reads an element by its number, and if asked then first by its name. */
    private static ValueParser enumeration(EnumType type, boolean byName) {
        List<String> names =
                type.elements().stream().map(EnumType.Element::name).toList();
        NameIndex named = new NameIndex(byName ? names : List.of());
        NameIndex numbered = new NameIndex(type.elements().stream()
                .map(element -> String.valueOf(element.value()))
                .toList());
        return (bytes, from, to, column) -> {
            int index = named.find(bytes, from, to);
            if (index == NameIndex.ABSENT) {
                index = numbered.find(bytes, from, to);
            }
            if (index == NameIndex.ABSENT) {
                String hint = Suggestions.hint(new String(bytes, from, to - from, UTF_8), names);
                throw ParseRules.cannotParse(
                        UNKNOWN_ELEMENT_OF_ENUM,
                        bytes,
                        from,
                        to,
                        type,
                        hint.isEmpty() ? ". Write one of its names exactly, or add this one" : hint);
            }
            ((LongColumn) column).add(type.elements().get(index).value());
        };
    }
}
