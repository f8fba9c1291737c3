package dev.penstock.internal.format.registry;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.FORMAT_IS_NOT_SUITABLE_FOR_INPUT;
import static dev.penstock.spi.ErrorCode.FORMAT_IS_NOT_SUITABLE_FOR_OUTPUT;
import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.UNKNOWN_FORMAT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.avro.AvroConfluentDecoder;
import dev.penstock.internal.format.avro.AvroFileDecoder;
import dev.penstock.internal.format.avro.AvroFileEncoder;
import dev.penstock.internal.format.avro.AvroWriters;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.confluent.JsonConfluentDecoder;
import dev.penstock.internal.format.delimited.DelimitedDecoder;
import dev.penstock.internal.format.delimited.TskvDecoder;
import dev.penstock.internal.format.delimited.ValuesDecoder;
import dev.penstock.internal.format.delimited.WholeTextDecoder;
import dev.penstock.internal.format.json.JsonAsStringDecoder;
import dev.penstock.internal.format.json.JsonCompactColumnsDecoder;
import dev.penstock.internal.format.json.JsonCompactDecoder;
import dev.penstock.internal.format.json.JsonCompactDocumentDecoder;
import dev.penstock.internal.format.json.JsonEachRowDecoder;
import dev.penstock.internal.format.msgpack.MsgPackDecoder;
import dev.penstock.internal.format.msgpack.MsgPackWriters;
import dev.penstock.internal.format.nativeblock.NativeDecoder;
import dev.penstock.internal.format.nativeblock.NativeEncoder;
import dev.penstock.internal.format.output.DelimitedEncoders;
import dev.penstock.internal.format.output.JsonColumnsEncoder;
import dev.penstock.internal.format.output.JsonEncoders;
import dev.penstock.internal.format.output.PrettyEncoder;
import dev.penstock.internal.format.output.VerticalEncoder;
import dev.penstock.internal.format.protobuf.MessageWriters;
import dev.penstock.internal.format.protobuf.ProtobufConfluentDecoder;
import dev.penstock.internal.format.protobuf.ProtobufDecoder;
import dev.penstock.internal.format.rowbinary.RowBinaryDecoder;
import dev.penstock.internal.format.rowbinary.RowBinaryEncoder;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds formats by name, in any case. A name that is unknown is UNKNOWN_FORMAT. */
public final class Formats {
    /** A format that needs no schema. */
    private interface PlainInput extends InputFormat {
        Decoder decoder(List<InputField> fields, Settings settings, ExpressionReader expressions);

        @Override
        default Decoder decoder(
                List<InputField> fields, Settings settings, ExpressionReader expressions, SchemaSources schemas) {
            return decoder(fields, settings, expressions);
        }
    }

    private interface EncoderFactory {
        Encoder create(List<Field> fields, Settings settings, OutputStream output);
    }

    private interface SchemaEncoderFactory {
        Encoder create(List<Field> fields, Settings settings, OutputStream output, SchemaSources schemas);
    }

    private record Output(String name, String contentType, SchemaEncoderFactory factory) implements OutputFormat {
        @Override
        public Encoder encoder(List<Field> fields, Settings settings, OutputStream output, SchemaSources schemas) {
            return factory.create(fields, settings, output, schemas);
        }
    }

    private static final String PLAIN = "text/plain; charset=UTF-8";
    private static final String BINARY = "application/octet-stream";
    private static final String TABS = "text/tab-separated-values; charset=UTF-8";
    private static final String JSON = "application/json; charset=UTF-8";
    private static final String JSON_LINES = "application/x-ndjson; charset=UTF-8";

    /** The formats of ClickHouse that are missing here, in one direction or both. */
    private static final List<String> UNSUPPORTED = List.of("""
            BSONEachRow Buffers CapnProto CustomSeparated \
            CustomSeparatedIgnoreSpaces CustomSeparatedIgnoreSpacesWithNames \
            CustomSeparatedIgnoreSpacesWithNamesAndTypes CustomSeparatedWithNames CustomSeparatedWithNamesAndTypes \
            DWARF Form GeoJSON Hash JSON JSONAsObject JSONColumns JSONColumnsWithMetadata \
            JSONCompactEachRowWithProgress JSONCompactStringsEachRowWithProgress JSONEachRowWithProgress \
            JSONObjectEachRow JSONStringsEachRowWithProgress MD Markdown MySQLDump MySQLWire Npy ODBCDriver2 \
            ORC One PNG ParquetMetadata PostgreSQLWire PrettyJSONEachRow PrettyJSONLines PrettyNDJSON \
            PrettySpace PrettySpaceMonoBlock PrettySpaceNoEscapes PrettySpaceNoEscapesMonoBlock Prometheus \
            ProtobufList Regexp SQLInsert Template TemplateIgnoreSpaces XML""".split(" "));

    /** Those that only a statement can have, and finds elsewhere. */
    private static final List<String> COLUMNAR = List.of("Arrow", "ArrowStream", "Parquet");

    private static final Map<String, InputFormat> INPUTS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private static final Map<String, OutputFormat> OUTPUTS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        for (HeaderRows header : HeaderRows.values()) {
            addWithHeader(header);
        }
        add(
                List.of("JSONEachRow", "JSONLines", "JSONL", "NDJSON"),
                JSON_LINES,
                (fields, settings, expressions) -> new JsonEachRowDecoder(fields, settings, false),
                (fields, settings, output) -> JsonEncoders.eachRow(fields, settings, output, false));
        add(
                List.of("JSONStringsEachRow"),
                JSON_LINES,
                (fields, settings, expressions) -> new JsonEachRowDecoder(fields, settings, true),
                (fields, settings, output) -> JsonEncoders.eachRow(fields, settings, output, true));
        add(List.of("Values"), PLAIN, ValuesDecoder::new, DelimitedEncoders::values);
        add(
                List.of("TSKV"),
                TABS,
                (fields, settings, expressions) -> new TskvDecoder(fields, settings),
                DelimitedEncoders::tskv);
        add(
                List.of("RawBLOB"),
                PLAIN,
                (fields, settings, expressions) ->
                        new WholeTextDecoder(oneString(fields, "RawBLOB", BAD_ARGUMENTS), settings, false),
                DelimitedEncoders::blob);
        addInput(
                "LineAsString",
                (fields, settings, expressions) ->
                        new WholeTextDecoder(oneString(fields, "LineAsString", INCORRECT_QUERY), settings, true));
        addInput(
                "JSONAsString",
                (fields, settings, expressions) ->
                        new JsonAsStringDecoder(oneString(fields, "JSONAsString", BAD_ARGUMENTS), settings));
        for (boolean compact : List.of(false, true)) {
            for (boolean strings : List.of(false, true)) {
                addOutput(
                        List.of("JSON" + (compact ? "Compact" : "") + (strings ? "Strings" : "")),
                        JSON,
                        (fields, settings, output) ->
                                JsonEncoders.document(fields, settings, output, compact, strings));
            }
            String pretty = compact ? "PrettyCompact" : "Pretty";
            addOutput(
                    List.of(pretty, pretty + "NoEscapes", pretty + "MonoBlock", pretty + "NoEscapesMonoBlock"),
                    PLAIN,
                    (fields, settings, output) -> new PrettyEncoder(fields, settings, output, compact));
        }
        addOutput(List.of("Vertical"), PLAIN, VerticalEncoder::new);
        addOutput(List.of("Null"), PLAIN, (fields, settings, output) -> DelimitedEncoders.nothing(output));
        addInput("JSONCompact", (fields, settings, expressions) -> new JsonCompactDocumentDecoder(fields, settings));
        add(
                List.of("JSONCompactColumns"),
                JSON,
                (fields, settings, expressions) -> new JsonCompactColumnsDecoder(fields, settings),
                JsonColumnsEncoder::new);
        addBinary();
        addWithSchemas();
    }

    private Formats() {}

    public static InputFormat input(String name) {
        InputFormat format = INPUTS.get(name);
        if (format == null) {
            throw missing(name, "input", FORMAT_IS_NOT_SUITABLE_FOR_INPUT);
        }
        return format;
    }

    public static OutputFormat output(String name) {
        OutputFormat format = OUTPUTS.get(name);
        if (format == null) {
            throw missing(name, "output", FORMAT_IS_NOT_SUITABLE_FOR_OUTPUT);
        }
        return format;
    }

    private static PenstockException missing(String name, String direction, ErrorCode unsuitable) {
        if (COLUMNAR.stream().anyMatch(name::equalsIgnoreCase)) {
            return new PenstockException(
                    NOT_IMPLEMENTED,
                    "The format " + name + " is not supported in Kafka's messages, only in INSERT and SELECT");
        }
        if (UNSUPPORTED.stream().anyMatch(name::equalsIgnoreCase)) {
            return PenstockException.unsupported("The " + direction + " format " + name);
        }
        if (INPUTS.containsKey(name) || OUTPUTS.containsKey(name)) {
            return new PenstockException(unsuitable, "The format " + name + " is not suitable for " + direction);
        }
        List<String> known = Stream.of(INPUTS.keySet(), OUTPUTS.keySet(), COLUMNAR, UNSUPPORTED)
                .flatMap(Collection::stream)
                .toList();
        return new PenstockException(
                UNKNOWN_FORMAT, "Unknown format " + SqlQuoting.name(name) + Suggestions.hint(name, known));
    }

    private static void addWithHeader(HeaderRows header) {
        add(
                names(header, "CSV"),
                "text/csv; charset=UTF-8; header=" + (header == HeaderRows.NONE ? "absent" : "present"),
                (fields, settings, expressions) -> DelimitedDecoder.csv(fields, settings, header),
                (fields, settings, output) -> DelimitedEncoders.csv(fields, settings, output, header));
        for (boolean raw : List.of(false, true)) {
            add(
                    raw ? names(header, "TabSeparatedRaw", "TSVRaw", "Raw") : names(header, "TabSeparated", "TSV"),
                    TABS,
                    (fields, settings, expressions) -> DelimitedDecoder.tsv(fields, settings, header, raw),
                    (fields, settings, output) -> DelimitedEncoders.tsv(fields, settings, output, header, raw));
        }
        for (boolean strings : List.of(false, true)) {
            add(
                    names(header, strings ? "JSONCompactStringsEachRow" : "JSONCompactEachRow"),
                    PLAIN,
                    (fields, settings, expressions) -> new JsonCompactDecoder(fields, settings, header, strings),
                    (fields, settings, output) ->
                            JsonEncoders.compactEachRow(fields, settings, output, header, strings));
        }
        addOutput(
                names(header, "LineAsString"),
                TABS,
                (fields, settings, output) -> DelimitedEncoders.tsv(fields, settings, output, header, true));
    }

    private static void addBinary() {
        for (HeaderRows header : HeaderRows.values()) {
            add(
                    names(header, "RowBinary"),
                    BINARY,
                    (fields, settings, expressions) ->
                            new RowBinaryDecoder(fields, settings, expressions, header, false),
                    (fields, settings, output) -> new RowBinaryEncoder(ColumnSlot.of(fields), header, output));
        }
        addInput(
                "RowBinaryWithDefaults",
                (fields, settings, expressions) ->
                        new RowBinaryDecoder(fields, settings, expressions, HeaderRows.NONE, true));
        addInput(
                "RowBinaryWithNamesAndTypesAndDefaults",
                (fields, settings, expressions) ->
                        new RowBinaryDecoder(fields, settings, expressions, HeaderRows.NAMES_AND_TYPES, true));
        add(List.of("Native"), BINARY, NativeDecoder::new, NativeEncoder::new);
        add(
                List.of("MsgPack"),
                BINARY,
                (fields, settings, expressions) -> new MsgPackDecoder(fields, settings),
                MsgPackWriters::encoder);
    }

    private static void addWithSchemas() {
        for (boolean single : List.of(false, true)) {
            String name = single ? "ProtobufSingle" : "Protobuf";
            INPUTS.put(
                    name,
                    (fields, settings, expressions, schemas) -> new ProtobufDecoder(fields, settings, schemas, single));
            OUTPUTS.put(
                    name,
                    new Output(
                            name,
                            BINARY,
                            (fields, settings, output, schemas) ->
                                    MessageWriters.encoder(fields, settings, output, schemas, single)));
        }
        INPUTS.put("Avro", (fields, settings, expressions, schemas) -> new AvroFileDecoder(fields, settings, schemas));
        addOutput(List.of("Avro"), BINARY, AvroFileEncoder::of);
        INPUTS.put(
                "AvroConfluent",
                (fields, settings, expressions, schemas) -> new AvroConfluentDecoder(fields, settings, schemas));
        INPUTS.put(
                "ProtobufConfluent",
                (fields, settings, expressions, schemas) -> new ProtobufConfluentDecoder(fields, settings, schemas));
        OUTPUTS.put("AvroConfluent", new Output("AvroConfluent", BINARY, AvroWriters::confluent));
        OUTPUTS.put("ProtobufConfluent", new Output("ProtobufConfluent", BINARY, MessageWriters::confluent));
        INPUTS.put(
                "JSONConfluent",
                (fields, settings, expressions, schemas) -> new JsonConfluentDecoder(fields, settings, schemas));
    }

    private static List<String> names(HeaderRows header, String... stems) {
        return Arrays.stream(stems).map(stem -> stem + header.suffix()).toList();
    }

    /** The first name is the canonical one. */
    private static void add(List<String> names, String contentType, PlainInput input, EncoderFactory output) {
        names.forEach(name -> INPUTS.put(name, input));
        addOutput(names, contentType, output);
    }

    private static void addInput(String name, PlainInput input) {
        INPUTS.put(name, input);
    }

    private static void addOutput(List<String> names, String contentType, EncoderFactory factory) {
        names.forEach(name -> OUTPUTS.put(
                name,
                new Output(
                        names.get(0),
                        contentType,
                        (fields, settings, output, schemas) -> factory.create(fields, settings, output))));
    }

    private static List<InputField> oneString(List<InputField> fields, String format, ErrorCode code) {
        if (fields.size() != 1 || fields.get(0).type().bare().kind() != TypeKind.STRING) {
            throw new PenstockException(code, "The format " + format + " needs exactly one column, of type String");
        }
        return fields;
    }
}
