package dev.penstock.internal.format.json;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_BOOL;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.penstock.spi.ErrorCode.CANNOT_READ_ARRAY_FROM_TEXT;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.UnknownKey;
import dev.penstock.internal.format.input.UnknownKeyCounter;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.DynamicReaders;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.TextValueReader;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import java.util.List;
import java.util.function.Consumer;

/**
 * Makes the readers of JSON values for one decoder.
 *
 * @param path the column, and the tuple elements, that the values are read into
 */
record JsonValueReaders(Settings settings, JsonSyntax syntax, UnknownKeyCounter unknownKeys, List<String> path) {
    JsonValueReaders within(String name) {
        return new JsonValueReaders(settings, syntax, unknownKeys, UnknownKey.pathOf(path, name));
    }

    JsonValueReader present(Type type) {
        Type bare = type.bare();
        boolean plainText = !bare.isContainer()
                && !Types.hasDynamicValues(bare)
                && bare.kind() != TypeKind.BOOL
                && !takesEmptyAsDefault(type);
        return new JsonValueReader(
                bare, plainText ? orBool(bare, ValueParsers.forInput(bare, settings)) : null, general(bare));
    }

    /** Whether an empty string counts as a value that was left out. */
    boolean takesEmptyAsDefault(Type type) {
        return settings.get(FormatSettings.JSON_EMPTY_AS_DEFAULT) && type.bare().kind() != TypeKind.STRING;
    }

    /** Whether an empty string can only stand for NULL. */
    static boolean takesEmptyAsNull(Type type) {
        return type.isNullable() && !ValueParsers.takesEmptyText(type);
    }

    static boolean takeEmptyString(TextCursor input) {
        boolean empty = input.peekAfterWhitespace() == '"' && input.peekAt(input.position() + 1) == '"';
        if (empty) {
            input.moveTo(input.position() + 2);
        }
        return empty;
    }

    TextValueReader element(Type type) {
        JsonValueReader present = present(type);
        Consumer<Column> nullValue = ValueParsers.forNull(type, settings);
        boolean emptyAsDefault = takesEmptyAsDefault(type);
        boolean emptyAsNull = takesEmptyAsNull(type);
        Object defaultValue = DefaultValues.of(type);
        return (input, column) -> {
            if (JsonSyntax.takeNull(input) || (emptyAsNull && takeEmptyString(input))) {
                nullValue.accept(column);
            } else if (emptyAsDefault && takeEmptyString(input)) {
                column.append(defaultValue);
            } else {
                present.read(input, column);
            }
        };
    }

    private TextValueReader general(Type type) {
        return switch (type.kind()) {
            case STRING -> string();
            case BOOL -> JsonValueReaders::readBool;

            case ARRAY -> array((ArrayType) type);
            case MAP -> map((MapType) type);
            case TUPLE -> tuple((TupleType) type);
            case JSON, DYNAMIC, VARIANT -> DynamicReaders.json(type, settings);
            default -> scalar(type);
        };
    }

    private TextValueReader scalar(Type type) {
        ValueParser quoted = orBool(type, ValueParsers.forInput(type, settings));
        ValueParser unquoted = orBool(type, ValueParsers.forUnquoted(type, settings));
        return (input, column) -> {
            if (input.peekAfterWhitespace() == '"') {
                syntax.readString(input);
                input.parseToken(quoted, column);
                return;
            }
            input.readBareToken();
            if (input.tokenFrom() == input.tokenTo()) {
                throw input.expected("a value of type " + type);
            }
            input.parseToken(unquoted, column);
        };
    }

    private ValueParser orBool(Type type, ValueParser parser) {
        boolean takesBools = type.kind() == TypeKind.INTEGER || type.kind() == TypeKind.FLOAT;
        return takesBools && settings.get(FormatSettings.JSON_BOOLS_AS_NUMBERS) ? ValueParsers.orBool(parser) : parser;
    }

    private static void readBool(TextCursor input, Column column) {
        boolean value = input.takeWord("true") || input.takeWord("1");
        if (!value && !input.takeWord("false") && !input.takeWord("0")) {
            throw input.expected(CANNOT_PARSE_BOOL, "true, false, 1 or 0, without quotes");
        }
        ((LongColumn) column).add(value ? 1 : 0);
    }

    private TextValueReader string() {
        return (input, column) -> {
            if (input.peekAfterWhitespace() == '"') {
                syntax.readString(input);
            } else {
                readAsText(input);
            }
            ((BytesColumn) column).add(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        };
    }

    /** Reads the text of a value that is no string as the token. */
    private void readAsText(TextCursor input) {
        int first = input.peek();
        Setting<Boolean> permission;
        if (first == '{') {
            JsonSyntax.readBracketed(input, '{', '}');
            permission = FormatSettings.JSON_OBJECTS_AS_STRINGS;
        } else if (first == '[') {
            JsonSyntax.readBracketed(input, '[', ']');
            permission = FormatSettings.JSON_ARRAYS_AS_STRINGS;
        } else {
            JsonSyntax.readLiteral(input);
            permission = Ascii.isLetter(first)
                    ? FormatSettings.JSON_BOOLS_AS_STRINGS
                    : FormatSettings.JSON_NUMBERS_AS_STRINGS;
        }
        if (!settings.get(permission)) {
            throw new DataException(
                    CANNOT_PARSE_QUOTED_STRING,
                    "Expected a string, but found %s. Set %s = 1 to keep its text"
                            .formatted(input.tokenExcerpt(), permission.name()));
        }
    }

    private TextValueReader array(ArrayType type) {
        TextValueReader element = element(type.element());
        return (input, column) -> {
            ArrayColumn arrays = (ArrayColumn) column;
            if (input.peek() != '[') {
                throw input.expected(CANNOT_READ_ARRAY_FROM_TEXT, "an array");
            }
            for (boolean more = JsonSyntax.open(input, '[', ']'); more; more = JsonSyntax.more(input, ']')) {
                element.read(input, arrays.nextElement());
            }
            arrays.endValue();
        };
    }

    private TextValueReader map(MapType type) {
        ValueParser key = ValueParsers.forInput(type.key(), settings);
        TextValueReader value = element(type.value());
        return (input, column) -> {
            ArrayColumn maps = (ArrayColumn) column;
            List<Column> entries = ((TupleColumn) maps.elements()).elements();
            for (boolean more = JsonSyntax.open(input, '{', '}'); more; more = JsonSyntax.more(input, '}')) {
                maps.nextElement();
                syntax.readString(input);
                input.parseToken(key, entries.get(0));
                input.expect(':');
                value.read(input, entries.get(1));
            }
            maps.endValue();
        };
    }

    private TextValueReader tuple(TupleType type) {
        List<TextValueReader> elements = type.fields().stream()
                .map(field -> within(field.name()).element(field.type()))
                .toList();
        TextValueReader byPosition = (input, column) -> {
            for (int i = 0; i < elements.size(); i++) {
                input.expect(i == 0 ? '[' : ',');
                elements.get(i).read(input, ((TupleColumn) column).elements().get(i));
            }
            input.expect(']');
        };
        if (!type.isNamed() || !settings.get(FormatSettings.JSON_READ_TUPLES_AS_OBJECTS)) {
            return byPosition;
        }
        TextValueReader byName = new JsonTupleReader(
                type, elements, settings, new JsonKeyMatcher(type.names(), false, syntax, unknownKeys.scope(path, "")));
        return (input, column) -> (input.peek() == '[' ? byPosition : byName).read(input, column);
    }
}
