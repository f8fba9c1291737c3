package dev.penstock.internal.format.infer;

import static dev.penstock.spi.ErrorCode.CANNOT_DETECT_FORMAT;
import static dev.penstock.spi.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import com.google.common.base.Utf8;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.avro.AvroSchemaInference;
import dev.penstock.internal.format.input.Utf16;
import dev.penstock.internal.format.protobuf.ProtobufSchemaInference;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells the format and the columns of some messages. A few bad ones among them do not mislead it.
 *
 * @param sample gives at least one message, and is asked only where that is needed
 * @param typeParser reads the type names in the header of a format such as CSVWithNamesAndTypes
 */
public record SchemaInference(
        Supplier<List<SampledMessage>> sample,
        Settings settings,
        SchemaSources schemas,
        Function<String, Type> typeParser) {
    static final int MAXIMUM_COLUMNS = 1000;

    static final Pattern DELIMITED = Pattern.compile("(csv|tsv|tabseparated)(|withnames|withnamesandtypes)");

    /** A Nullable type that holds some JSON values. */
    public static Type ofJsonValues(Collection<Bytes> values, Settings settings) {
        List<Bytes> rows = values.stream()
                .map(value -> Bytes.of("{\"value\":" + value + "}"))
                .toList();
        return JsonTypeInference.of(rows, settings).fields(NullablePolicy.ANYWHERE).stream()
                .map(Field::type)
                .findFirst()
                .orElse(SimpleType.STRING.nullable());
    }

    public String format() {
        List<Bytes> messages = texts();
        if (isMost(messages.stream().filter(JsonTypeInference::isRows).count())) {
            return "JSONEachRow";
        }
        if (isMost(framed().payloads().size())) {
            return confluentFormat();
        }
        if (isMost(messages.stream().filter(SchemaInference::isPlainText).count())) {
            for (boolean csv : List.of(false, true)) {
                DelimitedSample table = DelimitedSample.of(messages, csv, settings, typeParser);
                if (isMost(table.tabularCount())) {
                    return (csv ? "CSV" : "TSV") + table.header().suffix();
                }
            }
        }
        throw new PenstockException(
                CANNOT_DETECT_FORMAT,
                "The messages are not JSON objects, CSV or TSV, and name no schema in a registry. Give their format; RawBLOB shows any message as it is");
    }

    /** The messages as a decoder of text sees them: in UTF-8, with no byte order mark. */
    private List<Bytes> texts() {
        return sample.get().stream().map(message -> text(message.value())).toList();
    }

    private static Bytes text(Bytes message) {
        byte[] bytes = message.array();
        if (Utf16.isMarked(bytes, 0, bytes.length)) {
            try {
                return new Bytes(Utf16.toUtf8(bytes, 0, bytes.length));
            } catch (DataException e) {
                return message;
            }
        }
        return message.toString().startsWith("\uFEFF")
                ? new Bytes(Arrays.copyOfRange(bytes, 3, bytes.length))
                : message;
    }

    private boolean isMost(long count) {
        return 2 * count > sample.get().size();
    }

    /** JSON that is broken, or that is no object, has commas too. */
    private static boolean isPlainText(Bytes message) {
        String text = message.toString().stripLeading();
        return Utf8.isWellFormed(message.array())
                && !text.startsWith("{")
                && !text.startsWith("[")
                && text.chars().noneMatch(character -> character < ' ' && !Character.isWhitespace(character));
    }

    private RegistrySample framed() {
        return new RegistrySample(sample.get());
    }

    private RegisteredSchema newestSchema() {
        return framed().newestSchema(schemas.registry(settings));
    }

    private String confluentFormat() {
        if (settings.get(FormatSettings.REGISTRY_URL).isEmpty()) {
            throw new PenstockException(
                    CANNOT_DETECT_FORMAT,
                    "The messages seem to name their schemas in a registry. Give its address as "
                            + FormatSettings.REGISTRY_URL.name() + ", or give their format");
        }
        return newestSchema().format();
    }

    public List<Field> columns(String format, NullablePolicy nulls) {
        Formats.input(format);
        List<Field> fields = fields(format, nulls).stream()
                .filter(field -> !field.name().isEmpty())
                .toList();
        if (fields.isEmpty() || fields.size() > MAXIMUM_COLUMNS) {
            throw new PenstockException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    fields.isEmpty()
                            ? "No sampled message has columns in the format " + format
                                    + ". Check the format; RawBLOB shows any message as it is"
                            : "The messages have more than " + MAXIMUM_COLUMNS
                                    + " different fields. Give the structure, or read them as RawBLOB");
        }
        return fields;
    }

    static HeaderRows header(Matcher delimited) {
        return Arrays.stream(HeaderRows.values())
                .filter(each -> each.suffix().equalsIgnoreCase(delimited.group(2)))
                .findFirst()
                .orElseThrow();
    }

    private List<Field> fields(String format, NullablePolicy nulls) {
        String name = format.toLowerCase(Locale.ROOT);
        Matcher delimited = DELIMITED.matcher(name);
        if (delimited.matches()) {
            return DelimitedSample.of(texts(), delimited.group(1).equals("csv"), settings, typeParser)
                    .columns(header(delimited), nulls);
        }
        return switch (name) {
            case "rawblob" -> List.of(new Field("raw_blob", SimpleType.STRING));
            case "lineasstring" -> List.of(new Field("line", SimpleType.STRING));
            case "jsonasstring" -> List.of(new Field("json", SimpleType.STRING));
            case "jsoneachrow", "jsonlines", "jsonl", "ndjson" ->
                JsonTypeInference.of(texts(), settings).fields(nulls);
            case "jsonconfluent" ->
                JsonTypeInference.of(framed().payloads(), settings).fields(nulls);
            case "avroconfluent" -> AvroSchemaInference.of(newestSchema());
            case "protobufconfluent" -> framed().protobufColumns(schemas.registry(settings));
            case "protobuf", "protobufsingle" -> ProtobufSchemaInference.of(settings, schemas);
            default ->
                throw new PenstockException(
                        CANNOT_EXTRACT_TABLE_STRUCTURE,
                        "The columns of the format " + format
                                + " cannot be inferred. Give the structure after the format, as in "
                                + SqlQuoting.string(format) + ", 'id UInt64, name String'");
        };
    }
}
