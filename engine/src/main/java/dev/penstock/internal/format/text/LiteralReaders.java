package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_NUMBER;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.penstock.spi.ErrorCode.CANNOT_READ_ARRAY_FROM_TEXT;
import static dev.penstock.spi.ErrorCode.UNEXPECTED_DATA_AFTER_PARSED_VALUE;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.util.List;
import java.util.function.Consumer;

/** Reads values in their literal form: strings in single quotes, and containers in their brackets. */
public final class LiteralReaders {
    private LiteralReaders() {}

    /** As input formats read a literal. */
    public static TextValueReader forInput(Type type, Settings settings) {
        return of(type, ParseRules.input(settings));
    }

    /** As {@code CAST} reads a literal, which wraps and clamps. */
    public static TextValueReader forCast(Type type) {
        return of(type, ParseRules.CAST);
    }

    /** A parser for text that is one literal and nothing more. */
    static ValueParser whole(Type type, ParseRules reading) {
        TextValueReader reader = present(type, reading);
        return (bytes, from, to, column) -> {
            TextCursor input = new TextCursor();
            input.reset(bytes, from, to, true);
            reader.read(input, column);
            if (input.peek() != TextCursor.END) {
                throw input.expected(
                        reading.cast() ? UNEXPECTED_DATA_AFTER_PARSED_VALUE : reading.trailingTextCode(),
                        "the end of the " + type);
            }
        };
    }

    private static TextValueReader of(Type type, ParseRules reading) {
        Consumer<Column> nullValue = ValueParsers.nullValue(type, reading);
        TextValueReader present = present(type.bare(), reading);
        return (input, column) -> {
            if (Ascii.lowerCase(input.peekAfterWhitespace()) == 'n' && input.takeWord("null")) {
                nullValue.accept(column);
            } else {
                present.read(input, column instanceof NullableColumn nullable ? nullable.values() : column);
            }
        };
    }

    private static TextValueReader present(Type type, ParseRules reading) {
        if (type instanceof ArrayType array) {
            return list('[', ']', of(array.element(), reading));
        }
        if (type instanceof MapType map) {
            return list('{', '}', elements(map.entry(), ':', reading));
        }
        if (type instanceof TupleType tuple) {
            TextValueReader elements = elements(tuple, ',', reading);
            return (input, column) -> {
                input.expect('(');
                elements.read(input, column);
                input.takeAfterWhitespace(',');
                input.expect(')');
            };
        }
        return type.isDynamic() ? DynamicReaders.literal(type, reading) : scalar(type, reading);
    }

    private static TextValueReader list(char opening, char closing, TextValueReader element) {
        return (input, column) -> {
            ArrayColumn arrays = (ArrayColumn) column;
            if (!input.takeAfterWhitespace(opening)) {
                throw input.expected(CANNOT_READ_ARRAY_FROM_TEXT, "'" + opening + "'");
            }
            while (!input.takeAfterWhitespace(closing)) {
                element.read(input, arrays.nextElement());
                if (!input.takeAfterWhitespace(',') && input.peek() != closing) {
                    throw input.expected("',' or '" + closing + "'");
                }
            }
            arrays.endValue();
        };
    }

    private static TextValueReader elements(TupleType type, char separator, ParseRules reading) {
        List<TextValueReader> readers =
                type.elements().stream().map(element -> of(element, reading)).toList();
        return (input, column) -> {
            for (int i = 0; i < readers.size(); i++) {
                if (i > 0) {
                    input.expect(separator);
                }
                readers.get(i).read(input, ((TupleColumn) column).elements().get(i));
            }
        };
    }

    private static TextValueReader scalar(Type type, ParseRules reading) {
        ValueParser quoted = ValueParsers.of(type, reading);
        ValueParser unquoted = unquoted(type, reading);
        return (input, column) -> {
            boolean inQuotes = input.peek() == '\'';
            if (inQuotes) {
                BackslashEscapes.readQuoted(input);
            } else {
                input.readBareToken();
            }
            boolean isNumber = type.isNumber() || type.isDecimal();
            if (input.tokenFrom() == input.tokenTo() && (!inQuotes || isNumber)) {
                throw input.expected(
                        isNumber ? CANNOT_PARSE_NUMBER : CANNOT_PARSE_QUOTED_STRING, "a value of type " + type);
            }
            input.parseToken(inQuotes ? quoted : unquoted, column);
        };
    }

    private static ValueParser unquoted(Type type, ParseRules reading) {
        if (type.isDate()) {
            // SQL takes a large number for seconds, so to wrap it as days would give a date that ClickHouse never does.
            return ValueParsers.unquoted(type, new ParseRules(reading.settings(), reading.cast(), false));
        }
        ValueParser parser = ValueParsers.unquoted(type, reading);
        if (!(type instanceof IntegerType integer)) {
            return parser;
        }
        // In SQL, unlike in other input, a negative number wraps into an unsigned type.
        ValueParser signed = NumberParsers.integer(IntegerType.INT64, type, reading);
        return ValueParsers.orBool((bytes, from, to, column) -> {
            if (integer.signed() || bytes[from] != '-') {
                parser.parse(bytes, from, to, column);
                return;
            }
            LongColumn number = new LongColumn();
            signed.parse(bytes, from, to, number);
            if (number.getLong(0) != 0) {
                reading.requireLossAllowed(bytes, from, to, type);
            }
            ((LongColumn) column).add(integer.wrap(number.getLong(0)));
        });
    }
}
