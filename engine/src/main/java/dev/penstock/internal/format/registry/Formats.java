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
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.avro.AvroConfluentDecoder;
import dev.penstock.internal.format.avro.AvroFileDecoder;
import dev.penstock.internal.format.avro.AvroFileEncoder;
import dev.penstock.internal.format.avro.AvroWriters;
import dev.penstock.internal.format.confluent.JsonConfluentDecoder;
import dev.penstock.internal.format.delimited.CustomSeparatedDecoder;
import dev.penstock.internal.format.delimited.DelimitedDecoder;
import dev.penstock.internal.format.delimited.RegexpDecoder;
import dev.penstock.internal.format.delimited.TskvDecoder;
import dev.penstock.internal.format.delimited.ValuesDecoder;
import dev.penstock.internal.format.delimited.WholeTextDecoder;
import dev.penstock.internal.format.json.JsonAsStringDecoder;
import dev.penstock.internal.format.json.JsonCompactColumnsDecoder;
import dev.penstock.internal.format.json.JsonCompactDecoder;
import dev.penstock.internal.format.json.JsonCompactDocumentDecoder;
import dev.penstock.internal.format.json.JsonDocumentDecoder;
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
import dev.penstock.internal.format.protobuf.ProtoMessageWriters;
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
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds formats by name, in any case. A name that is unknown is UNKNOWN_FORMAT. */
public final class Formats {
    private record Output(String name, String contentType, Function<EncoderContext, Encoder> factory)
            implements OutputFormat {
        @Override
        public Encoder encoder(List<Field> fields, Settings settings, OutputStream output, SchemaSources schemas) {
            return factory.apply(new EncoderContext(fields, settings, output, schemas));
        }
    }

    private static final String PLAIN = "text/plain; charset=UTF-8";
    private static final String BINARY = "application/octet-stream";
    private static final String TABS = "text/tab-separated-values; charset=UTF-8";
    private static final String JSON = "application/json; charset=UTF-8";
    private static final String JSON_LINES = "application/x-ndjson; charset=UTF-8";

    /** The formats of ClickHouse that are missing here, in one direction or both. */
    private static final List<String> UNSUPPORTED = List.of("""
            BSONEachRow Buffers CapnProto \
            CustomSeparatedIgnoreSpaces CustomSeparatedIgnoreSpacesWithNames \
            CustomSeparatedIgnoreSpacesWithNamesAndTypes \
            DWARF Form GeoJSON Hash JSONColumns JSONColumnsWithMetadata \
            JSONCompactEachRowWithProgress JSONCompactStringsEachRowWithProgress JSONEachRowWithProgress \
            JSONObjectEachRow JSONStringsEachRowWithProgress MD Markdown MySQLDump MySQLWire Npy ODBCDriver2 \
            ORC One PNG ParquetMetadata PostgreSQLWire PrettyJSONEachRow PrettyJSONLines PrettyNDJSON \
            Prometheus \
            ProtobufList SQLInsert Template TemplateIgnoreSpaces XML""".split(" "));

    /** Those that only a statement can have, and finds elsewhere. */
    private static final List<String> COLUMNAR = List.of("Arrow", "ArrowStream", "Parquet");

    private static final Map<String, InputFormat> INPUTS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private static final Map<String, OutputFormat> OUTPUTS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        for (HeaderRows header : HeaderRows.values()) {
            addWithHeader(header);
        }
        addText();
        addJson();
        addBinary();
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

    /** Whether ClickHouse has a format of the name. */
    public static boolean isKnown(String name) {
        return known().anyMatch(name::equalsIgnoreCase);
    }

    private static Stream<String> known() {
        return Stream.of(INPUTS.keySet(), OUTPUTS.keySet(), COLUMNAR, UNSUPPORTED)
                .flatMap(Collection::stream);
    }

    public static boolean isColumnar(String name) {
        return COLUMNAR.stream().anyMatch(name::equalsIgnoreCase);
    }

    private static PenstockException missing(String name, String direction, ErrorCode unsuitable) {
        if (isColumnar(name)) {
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
        return new PenstockException(
                UNKNOWN_FORMAT, "Unknown format " + SqlQuoting.name(name) + Suggestions.hint(name, known().toList()));
    }

    private static void addWithHeader(HeaderRows header) {
        add(
                names(header, "CSV"),
                "text/csv; charset=UTF-8; header=" + (header == HeaderRows.NONE ? "absent" : "present"),
                in -> DelimitedDecoder.csv(in, header),
                out -> DelimitedEncoders.csv(out, header));
        for (boolean raw : List.of(false, true)) {
            add(
                    raw ? names(header, "TabSeparatedRaw", "TSVRaw", "Raw") : names(header, "TabSeparated", "TSV"),
                    TABS,
                    in -> DelimitedDecoder.tsv(in, header, raw),
                    out -> DelimitedEncoders.tsv(out, header, raw));
        }
        for (boolean strings : List.of(false, true)) {
            add(
                    names(header, strings ? "JSONCompactStringsEachRow" : "JSONCompactEachRow"),
                    PLAIN,
                    in -> new JsonCompactDecoder(in, header, strings),
                    out -> JsonEncoders.compactEachRow(out, header, strings));
        }
        add(
                names(header, "CustomSeparated"),
                PLAIN,
                in -> new CustomSeparatedDecoder(in, header),
                out -> DelimitedEncoders.customSeparated(out, header));
        add(
                names(header, "RowBinary"),
                BINARY,
                in -> new RowBinaryDecoder(in, header, false),
                out -> new RowBinaryEncoder(out, header));
        addOutput(names(header, "LineAsString"), TABS, out -> DelimitedEncoders.tsv(out, header, true));
    }

    private static void addText() {
        add(List.of("Values"), PLAIN, ValuesDecoder::new, DelimitedEncoders::values);
        add(List.of("TSKV"), TABS, TskvDecoder::new, DelimitedEncoders::tskv);
        addInput("Regexp", RegexpDecoder::new);
        addInput("RawBLOB", in -> new WholeTextDecoder(oneString(in, "RawBLOB", BAD_ARGUMENTS), false));
        addOutput(List.of("RawBLOB"), PLAIN, DelimitedEncoders::blob);
        addInput("LineAsString", in -> new WholeTextDecoder(oneString(in, "LineAsString", INCORRECT_QUERY), true));
        for (PrettyEncoder.Grid grid : PrettyEncoder.Grid.values()) {
            String pretty = switch (grid) {
                case FULL -> "Pretty";
                case COMPACT -> "PrettyCompact";
                case SPACE -> "PrettySpace";
            };
            addOutput(
                    List.of(pretty, pretty + "NoEscapes", pretty + "MonoBlock", pretty + "NoEscapesMonoBlock"),
                    PLAIN,
                    out -> new PrettyEncoder(out, grid));
        }
        addOutput(List.of("Vertical"), PLAIN, VerticalEncoder::new);
        addOutput(List.of("Null"), PLAIN, DelimitedEncoders::nothing);
    }

    private static void addJson() {
        for (boolean strings : List.of(false, true)) {
            add(
                    strings ? List.of("JSONStringsEachRow") : List.of("JSONEachRow", "JSONLines", "JSONL", "NDJSON"),
                    JSON_LINES,
                    in -> new JsonEachRowDecoder(in, strings),
                    out -> JsonEncoders.eachRow(out, strings));
            String suffix = strings ? "Strings" : "";
            addOutput(List.of("JSON" + suffix), JSON, out -> JsonEncoders.document(out, false, strings));
            addOutput(List.of("JSONCompact" + suffix), JSON, out -> JsonEncoders.document(out, true, strings));
        }
        add(List.of("JSONCompactColumns"), JSON, JsonCompactColumnsDecoder::new, JsonColumnsEncoder::new);
        addInput("JSON", JsonDocumentDecoder::new);
        addInput("JSONCompact", JsonCompactDocumentDecoder::new);
        addInput("JSONAsString", in -> new JsonAsStringDecoder(oneString(in, "JSONAsString", BAD_ARGUMENTS)));
        addInput("JSONAsObject", in -> new JsonAsStringDecoder(oneDocument(in)));
        addInput("JSONConfluent", JsonConfluentDecoder::new);
    }

    private static void addBinary() {
        addInput("RowBinaryWithDefaults", in -> new RowBinaryDecoder(in, HeaderRows.NONE, true));
        addInput(
                "RowBinaryWithNamesAndTypesAndDefaults",
                in -> new RowBinaryDecoder(in, HeaderRows.NAMES_AND_TYPES, true));
        add(List.of("Native"), BINARY, NativeDecoder::new, NativeEncoder::new);
        add(List.of("MsgPack"), BINARY, MsgPackDecoder::new, MsgPackWriters::encoder);
        add(List.of("Avro"), BINARY, AvroFileDecoder::new, AvroFileEncoder::of);
        add(List.of("AvroConfluent"), BINARY, AvroConfluentDecoder::new, AvroWriters::confluent);
        add(
                List.of("Protobuf"),
                BINARY,
                in -> new ProtobufDecoder(in, false),
                out -> ProtoMessageWriters.encoder(out, false));
        add(
                List.of("ProtobufSingle"),
                BINARY,
                in -> new ProtobufDecoder(in, true),
                out -> ProtoMessageWriters.encoder(out, true));
        add(List.of("ProtobufConfluent"), BINARY, ProtobufConfluentDecoder::new, ProtoMessageWriters::confluent);
    }

    private static List<String> names(HeaderRows header, String... stems) {
        return Arrays.stream(stems).map(stem -> stem + header.suffix()).toList();
    }

    /** The first name is the canonical one. */
    private static void add(
            List<String> names,
            String contentType,
            Function<DecoderContext, Decoder> input,
            Function<EncoderContext, Encoder> output) {
        names.forEach(name -> addInput(name, input));
        addOutput(names, contentType, output);
    }

    private static void addInput(String name, Function<DecoderContext, Decoder> factory) {
        INPUTS.put(
                name,
                (fields, settings, expressions, schemas) ->
                        factory.apply(new DecoderContext(fields, settings, expressions, schemas)));
    }

    private static void addOutput(List<String> names, String contentType, Function<EncoderContext, Encoder> factory) {
        names.forEach(name -> OUTPUTS.put(name, new Output(names.get(0), contentType, factory)));
    }

    private static DecoderContext oneString(DecoderContext context, String format, ErrorCode code) {
        if (context.fields().size() != 1
                || context.fields().get(0).type().bare().kind() != TypeKind.STRING) {
            throw new PenstockException(code, "The format " + format + " needs exactly one column, of type String");
        }
        return context;
    }

    private static DecoderContext oneDocument(DecoderContext context) {
        if (context.fields().size() != 1
                || context.fields().get(0).type().bare().kind() != TypeKind.JSON) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The format JSONAsObject needs exactly one column, of type JSON");
        }
        return context;
    }
}
