package dev.penstock.internal.format.binary;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.text.JsonDocumentBuilder;
import dev.penstock.internal.format.text.SkippedPaths;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The values of JSON, Dynamic and Variant as RowBinary has them. One thread at a time may use it.
 *
 * <pre>
 * Dynamic  its {@linkplain BinaryTypes type}, which is Nothing for NULL, and then its value
 * Variant  the number of its type among the members, or 255 for NULL, and then its value
 * JSON     the number of its paths, and then each path with its value, which is a Dynamic unless the path has a type
 * </pre>
 */
public final class DynamicCodecs {
    /** The number that a Variant has for NULL. */
    public static final int NULL_DISCRIMINATOR = 0xFF;

    /** How many values of these types may lie inside each other. */
    public static final int MAXIMUM_DEPTH = 64;

    private static final int MOST_CACHED_CODECS = 1000;

    private final Settings settings;
    private final boolean jsonIsText;
    private final Map<Type, ValueCodec> codecs = new HashMap<>();
    private final SkippedPaths skipped = new SkippedPaths();
    private int depth;

    /** @param jsonIsText whether JSON travels as a String, at any depth */
    public DynamicCodecs(Settings settings, boolean jsonIsText) {
        this.settings = settings;
        this.jsonIsText = jsonIsText;
    }

    /** For a bare type. */
    public ValueCodec of(Type type) {
        ValueCodec codec = codecs.get(type);
        if (codec == null) {
            if (codecs.size() == MOST_CACHED_CODECS) {
                codecs.clear();
            }
            codec = ValueCodecs.nested(type, ValueCodecs.VARINT, this::scalar);
            codecs.put(type, codec);
        }
        return codec;
    }

    private ValueCodec scalar(Type type) {
        return switch (type.kind()) {
            case DYNAMIC -> counted(this::readDynamic, this::writeDynamic);
            case VARIANT -> variant((VariantType) type);
            case JSON -> jsonIsText ? text(type) : document((JsonType) type);
            case STRING -> ValueCodecs.rowBinary(type);
            default -> ValueCodecs.fixedWidth(type, settings);
        };
    }

    private ValueCodec counted(Function<BinaryInput, Object> reader, BiConsumer<Object, BinaryOutput> writer) {
        return new ValueCodec(
                input -> {
                    try {
                        if (++depth > MAXIMUM_DEPTH) {
                            throw tooDeep();
                        }
                        return reader.apply(input);
                    } finally {
                        depth--;
                    }
                },
                writer);
    }

    public static DataException tooDeep() {
        return new DataException(
                TOO_DEEP_RECURSION,
                "Values of JSON and Dynamic may lie %d deep inside each other. Keep them in a String"
                        .formatted(MAXIMUM_DEPTH));
    }

    /** Refuses what ClickHouse never names as the type of a Dynamic's value. */
    public static Type requireMember(Type type) {
        if (type.isNullable() || type.isDynamic()) {
            throw new DataException(
                    INCORRECT_DATA, "A value of a Dynamic cannot have the type " + type + ". Check the format");
        }
        return type;
    }

    private Object readDynamic(BinaryInput input) {
        Type type = requireMember(BinaryTypes.read(input)).bare();
        return type == SimpleType.NOTHING ? DynamicValues.NULL : DynamicValues.of(type, of(type).read(input));
    }

    private void writeDynamic(Object value, BinaryOutput output) {
        Bytes text = (Bytes) value;
        Type type = text.length() == 0 ? SimpleType.NOTHING : DynamicValues.typeOf(text);
        BinaryTypes.write(type, output);
        if (text.length() > 0) {
            writeContent(type, text, output);
        }
    }

    private void writeContent(Type type, Bytes value, BinaryOutput output) {
        of(type).write(DynamicValues.unpack(type, value).get(0), output);
    }

    private ValueCodec variant(VariantType type) {
        List<Type> members = type.members().stream().map(Type::bare).toList();
        return new ValueCodec(
                input -> {
                    int discriminator = input.unsignedByte();
                    if (discriminator == NULL_DISCRIMINATOR) {
                        return DynamicValues.NULL;
                    }
                    Type member = members.get(checkDiscriminator(discriminator, members.size()));
                    return DynamicValues.of(member, of(member).read(input));
                },
                (value, output) -> {
                    if (value.equals(DynamicValues.NULL)) {
                        output.write(NULL_DISCRIMINATOR);
                    } else {
                        Type member = DynamicValues.typeOf((Bytes) value);
                        output.write(members.indexOf(member));
                        writeContent(member, (Bytes) value, output);
                    }
                });
    }

    /** Returns the number of a value's type, if there are that many. */
    public static int checkDiscriminator(long discriminator, int typeCount) {
        if (discriminator >= typeCount) {
            throw new DataException(
                    INCORRECT_DATA,
                    "A value has the type number %d among %d types. Check the format"
                            .formatted(discriminator, typeCount));
        }
        return (int) discriminator;
    }

    private ValueCodec text(Type type) {
        ValueParser parser = ValueParsers.forInput(type, settings);
        ValuePrinter printer = ValuePrinters.plain(type);
        return ValueCodecs.rowBinary(SimpleType.STRING)
                .mapped(
                        text -> requireNonNull(parser.parseBoxed(type, (Bytes) text)),
                        value -> printer.printBoxed(type, value));
    }

    private ValueCodec document(JsonType type) {
        ValueCodec string = ValueCodecs.rowBinary(SimpleType.STRING);
        return counted(
                input -> {
                    JsonDocumentBuilder document = newDocument(type);
                    for (int left = input.require(input.varint()); left > 0; left--) {
                        String path = InvalidUtf8Escapes.toText((Bytes) string.read(input));
                        Type declared = type.typedPaths().get(path);
                        if (declared == null) {
                            document.add(path, (Bytes) of(type.dynamic()).read(input));
                        } else {
                            boolean isNull = declared.isNullable() && ValueCodec.readFlag(input);
                            document.addTyped(
                                    path,
                                    declared,
                                    isNull ? null : of(declared.bare()).read(input));
                        }
                    }
                    return document.build();
                },
                (value, output) -> {
                    Column documents = Column.of(type);
                    documents.append(value);
                    SortedMap<String, Bytes> paths = JsonBuckets.allPaths(type, documents, 0);
                    output.varint(paths.size());
                    paths.forEach((path, content) -> {
                        string.write(InvalidUtf8Escapes.fromText(path), output);
                        writePath(type.typedPaths().getOrDefault(path, type.dynamic()), content, output);
                    });
                });
    }

    private void writePath(Type type, Bytes value, BinaryOutput output) {
        if (type.isDynamic()) {
            of(type).write(value, output);
            return;
        }
        if (type.isNullable()) {
            output.write(value.length() == 0 ? 1 : 0);
        }
        if (value.length() > 0) {
            writeContent(type.bare(), value, output);
        }
    }

    public JsonDocumentBuilder newDocument(JsonType type) {
        return new JsonDocumentBuilder(type, skipped, settings.get(FormatSettings.JSON_SKIP_DUPLICATED_PATHS));
    }
}
