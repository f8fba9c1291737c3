package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.text.UntypedValue.Form;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts an {@link UntypedValue} to a type, and refuses what the type cannot hold. It may be shared between threads. */
final class UntypedConverter {
    /** Each path repeats the keys above it, so a small document could otherwise fill the heap. */
    private static final int MOST_PATH_CHARACTERS = 16 << 20;

    private final ParseRules reading;
    private final ParseRules strict;
    private final boolean skipsDuplicates;
    private final DynamicTypeInference inference;
    private final JsonPrinters printers;
    private final Map<Type, ValueParser> quotedParsers = new ConcurrentHashMap<>();
    private final Map<Type, ValueParser> unquotedParsers = new ConcurrentHashMap<>();
    private final SkippedPaths skipped = new SkippedPaths();

    UntypedConverter(ParseRules reading) {
        Settings settings = reading.settings();
        this.reading = reading;
        strict = new ParseRules(settings, false, false);
        skipsDuplicates = settings.get(FormatSettings.JSON_SKIP_DUPLICATED_PATHS);
        inference = new DynamicTypeInference(settings, this::fits);
        printers = new JsonPrinters(settings.with(Map.of(FormatSettings.JSON_ESCAPE_SLASHES.name(), "0")), false);
    }

    /** The result is boxed as {@link Column} describes. */
    @Nullable
    Object convert(Type declared, UntypedValue value) {
        Type type = declared.bare();
        if (value.form() == Form.NULL) {
            return DefaultValues.of(declared);
        }
        return switch (type.kind()) {
            case DYNAMIC -> inferred(value, JsonType.JSON, false);
            case VARIANT -> variant((VariantType) type, value);
            case JSON -> document((JsonType) type, value);
            case STRING -> value.isScalar() ? value.text() : text(value);
            case ARRAY -> array((ArrayType) type, value);
            case MAP -> map((MapType) type, value);
            case TUPLE -> tuple((TupleType) type, value);
            default -> scalar(type, value);
        };
    }

    private Bytes inferred(UntypedValue value, JsonType objects, boolean isInDocument) {
        Type type = inference.of(value, objects, isInDocument);
        if (type == IntegerType.INT64) {
            // This is the most common number, and it needs no parser's column.
            return DynamicValues.of(type, Long.valueOf(value.text().toString()));
        }
        if (type instanceof ArrayType array && array.element().isDynamic()) {
            return DynamicValues.of(
                    type,
                    value.children().stream()
                            .map(child -> inferred(child, objects, isInDocument))
                            .toList());
        }
        return DynamicValues.of(type, convert(type, value));
    }

    /** Takes the inferred type if that is a member. Otherwise it tries integers first, and String last. */
    private Bytes variant(VariantType type, UntypedValue value) {
        Type inferred = inference.of(value, JsonType.JSON, false);
        List<Type> members = type.members().stream()
                .map(Type::bare)
                .sorted(Comparator.comparing((Type member) -> member == SimpleType.STRING)
                        .thenComparing(member -> !member.equals(inferred))
                        .thenComparing(member -> member.kind() != TypeKind.INTEGER)
                        .thenComparing(member -> !member.isNumber() || member == SimpleType.BOOL))
                .toList();
        for (Type member : members) {
            if (fits(member, value)) {
                return DynamicValues.of(member, convert(member, value));
            }
        }
        throw mismatch(type, value);
    }

    private boolean fits(Type type, UntypedValue value) {
        try {
            convert(type, value);
            return true;
        } catch (DataException e) {
            return false;
        }
    }

    private @Nullable Object scalar(Type type, UntypedValue value) {
        if (!value.isScalar() || (value.text().length() == 0 && !ValueParsers.takesEmptyText(type))) {
            throw mismatch(type, value);
        }
        ValueParser parser = value.form() == Form.STRING || type.isText()
                ? quotedParsers.computeIfAbsent(type, unused -> ValueParsers.of(type, strict))
                : unquotedParsers.computeIfAbsent(type, this::unquotedParser);
        return parser.parseBoxed(type, value.text());
    }

    private ValueParser unquotedParser(Type type) {
        ValueParser parser = ValueParsers.forUnquoted(
                type, reading.settings().with(Map.of(FormatSettings.ALLOW_LOSSY_VALUES.name(), "0")));
        return type.isNumber() && type != SimpleType.BOOL ? ValueParsers.orBool(parser) : parser;
    }

    private Bytes text(UntypedValue value) {
        return BytesColumn.of(1, (row, text) -> value.write(printers::writeString, text))
                .get(0);
    }

    private List<@Nullable Object> array(ArrayType type, UntypedValue value) {
        require(Form.ARRAY, type, value);
        List<@Nullable Object> elements = new ArrayList<>();
        value.children().forEach(child -> elements.add(convert(type.element(), child)));
        return elements;
    }

    private List<?> map(MapType type, UntypedValue value) {
        require(Form.OBJECT, type, value);
        return IntStream.range(0, value.keys().size())
                .mapToObj(i -> Arrays.asList(
                        convert(
                                type.key(),
                                UntypedValue.scalar(
                                        Form.STRING,
                                        InvalidUtf8Escapes.fromText(value.keys().get(i)))),
                        convert(type.value(), value.children().get(i))))
                .toList();
    }

    /** An object gives elements by name, and an array by position. */
    private List<@Nullable Object> tuple(TupleType type, UntypedValue value) {
        boolean byName = value.form() == Form.OBJECT && type.isNamed();
        if (!byName && value.children().size() != type.elements().size()) {
            throw mismatch(type, value);
        }
        List<@Nullable Object> elements = new ArrayList<>();
        for (Type element : type.elements()) {
            int index = byName ? value.keys().indexOf(type.names().get(elements.size())) : elements.size();
            elements.add(
                    index < 0
                            ? DefaultValues.of(element)
                            : convert(element, value.children().get(index)));
        }
        return elements;
    }

    private List<Bytes> document(JsonType type, UntypedValue value) {
        require(Form.OBJECT, type, value);
        JsonDocumentBuilder document = new JsonDocumentBuilder(type, skipped, skipsDuplicates);
        flatten(type, "", value, document, MOST_PATH_CHARACTERS);
        return document.build();
    }

    /** Returns how many characters are left for further paths. */
    private int flatten(JsonType type, String prefix, UntypedValue object, JsonDocumentBuilder document, int allowed) {
        int left = allowed;
        for (int i = 0; i < object.keys().size(); i++) {
            String path = prefix + object.keys().get(i);
            UntypedValue child = object.children().get(i);
            Type declared = type.typedPaths().get(path);
            left -= path.length();
            if (left < 0) {
                throw new DataException(
                        INCORRECT_DATA,
                        "The paths of a document may have " + MOST_PATH_CHARACTERS
                                + " characters together. Keep it in a String");
            }
            if (child.form() == Form.NULL || (declared == null && skipped.contains(type, path))) {
                continue;
            }
            if (child.form() == Form.OBJECT && declared == null) {
                left = flatten(type, path + ".", child, document, left);
            } else if (declared == null) {
                document.put(path, (Bytes) requireNonNull(stored(type, path, null, child)));
            } else {
                document.addTyped(path, declared, stored(type, path, declared, child));
            }
        }
        return left;
    }

    /** A Dynamic, unless the path has a declared type. */
    private @Nullable Object stored(JsonType type, String path, @Nullable Type declared, UntypedValue value) {
        try {
            return declared == null
                    ? inferred(value, value.isScalar() ? type : type.nested(), true)
                    : convert(declared, value);
        } catch (DataException e) {
            throw new DataException(INCORRECT_DATA, e.getMessage()).within("Path " + Ascii.excerpt(path));
        }
    }

    private void require(Form form, Type type, UntypedValue value) {
        if (value.form() != form) {
            throw mismatch(type, value);
        }
    }

    private DataException mismatch(Type type, UntypedValue value) {
        Bytes text = text(value);
        return new DataException(
                INCORRECT_DATA, "Cannot read " + Ascii.excerpt(text.array(), 0, text.length()) + " as " + type);
    }
}
