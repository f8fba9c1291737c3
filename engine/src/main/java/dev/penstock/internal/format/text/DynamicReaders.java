package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads values of JSON, Dynamic and Variant, whose shape only the text tells. All types are bare. */
public final class DynamicReaders {
    private static final Pattern NUMBER = Pattern.compile("0|-?(0\\.\\d+|[1-9]\\d*(\\.\\d+)?)(e[-+]?\\d+)?");

    private DynamicReaders() {}

    /** Reads a value of a JSON format. */
    public static TextValueReader json(Type type, Settings settings) {
        return reader(type, ParseRules.input(settings), false);
    }

    static TextValueReader literal(Type type, ParseRules reading) {
        return reader(type, reading, true);
    }

    private static TextValueReader reader(Type type, ParseRules reading, boolean isLiteral) {
        JsonSyntax syntax = new JsonSyntax(reading.settings());
        UntypedConverter converter = new UntypedConverter(reading);
        return (input, column) -> column.append(converter.convert(type, UntypedValue.read(input, syntax, isLiteral)));
    }

    /** Parses JSON text as a value of any type. */
    public static ValueParser jsonText(Type type, Settings settings) {
        return jsonText(type, ParseRules.input(settings));
    }

    static ValueParser jsonText(Type type, ParseRules reading) {
        JsonSyntax syntax = new JsonSyntax(reading.settings());
        UntypedConverter converter = new UntypedConverter(reading);
        return (bytes, from, to, column) ->
                column.append(converter.convert(type, whole(bytes, from, to, syntax, false)));
    }

    /** Parses the plain text of a Dynamic or a Variant. Text that is no number, Bool or array is a string. */
    static ValueParser plainText(Type type, ParseRules reading) {
        JsonSyntax syntax = new JsonSyntax(reading.settings());
        UntypedConverter converter = new UntypedConverter(reading);
        return (bytes, from, to, column) -> {
            Bytes text = new Bytes(Arrays.copyOfRange(bytes, from, to));
            column.append(spelledValue(type, text, syntax, converter)
                    .or(() -> containerMember(type, text, reading))
                    .orElseGet(() -> requireNonNull(
                            converter.convert(type, UntypedValue.scalar(UntypedValue.Form.STRING, text)))));
        };
    }

    private static Optional<Object> spelledValue(Type type, Bytes text, JsonSyntax syntax, UntypedConverter converter) {
        String spelling = text.toString();
        if (type instanceof VariantType && spelling.equalsIgnoreCase("null")) {
            return Optional.of(DynamicValues.NULL);
        }
        boolean mayBeDocument = type instanceof VariantType variant
                && variant.members().stream().anyMatch(JsonType.class::isInstance);
        if (!(spelling.startsWith("[")
                || (mayBeDocument && spelling.startsWith("{"))
                || spelling.equals("true")
                || spelling.equals("false")
                || NUMBER.matcher(spelling).matches())) {
            return Optional.empty();
        }
        try {
            return Optional.ofNullable(converter.convert(type, whole(text.array(), 0, text.length(), syntax, true)))
                    .filter(value -> DynamicValues.typeOf((Bytes) value) != SimpleType.STRING);
        } catch (DataException e) {
            return Optional.empty();
        }
    }

    /** The literals of maps and tuples are read only where a Variant says what they hold. */
    private static Optional<Object> containerMember(Type type, Bytes text, ParseRules reading) {
        if (!(type instanceof VariantType variant) || text.length() == 0 || "[{(".indexOf(text.array()[0]) < 0) {
            return Optional.empty();
        }
        ParseRules strict = new ParseRules(reading.settings(), false, false);
        return variant.members().stream()
                .filter(Type::isContainer)
                .flatMap(member -> parsed(member, text, strict).stream())
                .findFirst();
    }

    private static Optional<Object> parsed(Type member, Bytes text, ParseRules reading) {
        try {
            return Optional.of(
                    DynamicValues.of(member, ValueParsers.of(member, reading).parseBoxed(member, text)));
        } catch (DataException e) {
            return Optional.empty();
        }
    }

    private static UntypedValue whole(byte[] bytes, int from, int to, JsonSyntax syntax, boolean isLiteral) {
        TextCursor input = new TextCursor();
        input.reset(bytes, from, to, true);
        try {
            UntypedValue value = UntypedValue.read(input, syntax, isLiteral);
            if (input.peekAfterWhitespace() != TextCursor.END) {
                throw input.expected("the end of the value");
            }
            return value;
        } catch (DataException e) {
            throw new DataException(INCORRECT_DATA, e.getMessage()).within("Cannot parse JSON");
        }
    }
}
