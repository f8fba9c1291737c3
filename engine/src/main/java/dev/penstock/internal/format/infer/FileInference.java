package dev.penstock.internal.format.infer;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.arrow.ArrowSchemaInference;
import dev.penstock.internal.format.avro.AvroSchemaInference;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.nativeblock.NativeBlockReader;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.spi.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Tells the format and the columns of a file from its start. Each method uses the stream up, and throws an IOException
 * if the file is damaged.
 *
 * @param typeParser reads the names of types, in the formats that declare them
 */
public record FileInference(Settings settings, SchemaSources schemas, Function<String, Type> typeParser) {

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern DOCUMENT = Pattern.compile("\\s*+\\{\\s*+\"meta\"\\s*+:\\s*+\\[\\s*+\\{\\s*+\"name\"");
    private static final int BINARY_HEADER_BYTES = 2 << 20;

    private static final Map<String, String> FORMATS_BY_START = Map.of(
            "PAR1", "Parquet", "ARROW1", "Arrow", "\u00ff\u00ff\u00ff\u00ff", "ArrowStream", "Obj\u0001", "Avro");

    /** What a file may turn out to be that has a wrong name. */
    private static final Map<String, String> ADVICE_BY_START = Map.of(
            "\u001f\u008b", "compressed with gzip. End its name in .gz, or give the compression",
            "(\u00b5/\u00fd", "compressed with zstd. End its name in .zst, or give the compression",
            "PK\u0003\u0004", "a ZIP archive or a workbook. Unpack it, or save it as CSV",
            "\u00d0\u00cf\u0011\u00e0", "a workbook of Excel. Save it as CSV");

    public String format(InputStream file) throws IOException {
        FileSample sample = new FileSample(file, settings);
        Optional<String> marked = byStart(FORMATS_BY_START, sample);
        if (marked.isPresent()) {
            return marked.get();
        }
        requireText(sample, ErrorCode.CANNOT_DETECT_FORMAT);
        if (isDocument(sample.text())
                || JsonTypeInference.leadingRows(sample.text()).length() > 0) {
            return "JSON";
        }
        for (boolean csv : List.of(false, true)) {
            if (DelimitedSample.ofFile(sample.lines(csv), csv, settings, typeParser)
                            .tabularCount()
                    > 0) {
                return csv ? "CSV" : "TSV";
            }
        }
        throw new PenstockException(
                ErrorCode.CANNOT_DETECT_FORMAT,
                "It is not JSON objects, nor CSV or TSV of several columns. Give its format; LineAsString shows any text as it is");
    }

    private static Optional<String> byStart(Map<String, String> values, FileSample sample) {
        return values.keySet().stream().filter(sample::startsWith).findFirst().map(values::get);
    }

    private static void requireText(FileSample sample, ErrorCode code) {
        Optional<String> nature = byStart(ADVICE_BY_START, sample)
                .or(() -> byStart(FORMATS_BY_START, sample)
                        .filter(unused -> !sample.isText())
                        .map(format -> format + ". Give that format"))
                .or(() -> sample.isText()
                        ? Optional.empty()
                        : Optional.of(
                                "binary, or UTF-16 without a byte order mark. Give its format, or save it as UTF-8"));
        if (nature.isPresent()) {
            throw new PenstockException(code, "It seems to be " + nature.get());
        }
    }

    /** For any format but Parquet, whose columns stand at the end of the file. */
    public List<Field> columns(InputStream file, String format, NullablePolicy nulls) throws IOException {
        String name = format.toLowerCase(Locale.ROOT);
        Matcher delimited = SchemaInference.DELIMITED.matcher(name);
        if (delimited.matches()) {
            return delimited(text(file), delimited.group(1).equals("csv"), SchemaInference.header(delimited), nulls);
        }
        return switch (name) {
            case "json", "jsoncompact" -> {
                Bytes text = text(file).text();
                yield isDocument(text) ? declaredInDocument(text) : json(text, nulls);
            }
            case "jsoneachrow", "jsonlines", "jsonl", "ndjson" ->
                json(text(file).text(), nulls);
            case "arrow", "arrowstream" -> ArrowSchemaInference.of(file);
            case "avro" -> AvroSchemaInference.ofFile(binaryHeader(file));
            case "rowbinarywithnamesandtypes" -> declaredInRowBinary(binaryHeader(file));
            case "native" -> declaredInNative(file);
            default ->
                new SchemaInference(FileInference::noMessages, settings, schemas, typeParser).columns(format, nulls);
        };
    }

    private static List<SampledMessage> noMessages() {
        throw new PenstockException(
                ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                "The columns of this format are inferred only for a topic. Give the structure");
    }

    private FileSample text(InputStream file) throws IOException {
        FileSample sample = new FileSample(file, settings);
        requireText(sample, ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE);
        return sample;
    }

    private List<Field> delimited(FileSample sample, boolean csv, HeaderRows declared, NullablePolicy nulls) {
        DelimitedSample table = DelimitedSample.ofFile(sample.lines(csv), csv, settings, typeParser);
        boolean detects = declared == HeaderRows.NONE
                && settings.get(csv ? FormatSettings.CSV_DETECT_HEADER : FormatSettings.TSV_DETECT_HEADER);
        if (table.isEmpty()) {
            throw unfit("It has no lines, or they differ in their number of values, or a quote is not closed");
        }
        return checked(table.columns(detects ? table.header() : declared, nulls));
    }

    private List<Field> json(Bytes text, NullablePolicy nulls) {
        Bytes rows = JsonTypeInference.leadingRows(text);
        if (rows.length() == 0) {
            throw unfit("It does not start with a valid JSON object, or that is longer than the sample");
        }
        return checked(JsonTypeInference.of(List.of(rows), settings).fields(nulls));
    }

    private static List<Field> checked(List<Field> inferred) {
        List<Field> fields =
                inferred.stream().filter(field -> !field.name().isEmpty()).toList();
        if (fields.isEmpty() || fields.size() > SchemaInference.MAXIMUM_COLUMNS) {
            throw unfit("It has no named column, or more than " + SchemaInference.MAXIMUM_COLUMNS);
        }
        return fields;
    }

    private static PenstockException unfit(String cause) {
        return new PenstockException(
                ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE, cause + ". Check the format, or give the structure");
    }

    private static boolean isDocument(Bytes text) {
        return DOCUMENT.matcher(text.toString()).lookingAt();
    }

    private List<Field> declaredInDocument(Bytes text) throws IOException {
        try (JsonParser parser = JSON.createParser(text.array())) {
            while (parser.currentToken() != JsonToken.START_ARRAY) {
                parser.nextToken();
            }
            JsonNode meta = parser.readValueAsTree();
            return meta.valueStream()
                    .map(column -> new Field(
                            column.path("name").asText(),
                            typeParser.apply(column.path("type").asText())))
                    .toList();
        }
    }

    private static BinaryInput binaryHeader(InputStream file) throws IOException {
        byte[] bytes = file.readNBytes(BINARY_HEADER_BYTES);
        BinaryInput input = new BinaryInput();
        input.reset(bytes, 0, bytes.length);
        return input;
    }

    private List<Field> declaredInRowBinary(BinaryInput header) {
        List<String> names = IntStream.range(0, header.require(header.varint()))
                .mapToObj(unused -> header.text(header.varint()))
                .toList();
        return names.stream()
                .map(name -> new Field(name, typeParser.apply(header.text(header.varint()))))
                .toList();
    }

    /** A block of a file is one of the protocol without the fields in front, whose end is a zero. */
    private List<Field> declaredInNative(InputStream file) throws IOException {
        return NativeBlockReader.read(
                        new SequenceInputStream(new ByteArrayInputStream(new byte[1]), file), 0, typeParser)
                .columns()
                .stream()
                .map(column -> new Field(column.name(), typeParser.apply(column.type())))
                .toList();
    }
}
