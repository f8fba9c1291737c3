package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.sun.net.httpserver.HttpServer;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.WideIntegerType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;

/** Good messages in every input format, and a registry on loopback for those that need one. */
final class Messages implements AutoCloseable {
    /** Columns that {@code shapes.proto} has fields for, and that every format can hold. */
    static final List<Field> FIELDS = List.of(
            new Field("id", IntegerType.INT64),
            new Field("name", SimpleType.STRING),
            new Field("score", new NullableType(FloatType.FLOAT64)),
            new Field("price", new DecimalType(9, 2)),
            new Field("at", new DateTime64Type(3, null)),
            new Field("day", SimpleType.DATE),
            new Field("key", SimpleType.UUID),
            new Field("address", SimpleType.IPV6),
            new Field("huge", WideIntegerType.INT128),
            new Field(
                    "side",
                    new EnumType(
                            IntegerType.INT8, List.of(new EnumType.Element("in", 3), new EnumType.Element("out", 4)))),
            new Field("grid", new ArrayType(new ArrayType(IntegerType.UINT16))),
            new Field("counts", new MapType(SimpleType.STRING, IntegerType.UINT32)),
            new Field(
                    "points",
                    new ArrayType(new TupleType(List.of(SimpleType.BOOL, FloatType.FLOAT32), List.of("on", "x")))));

    private static final List<Field> TEXT = List.of(new Field("name", SimpleType.STRING));

    private final HttpServer registry;
    private final Settings settings;

    Messages() throws IOException {
        String avro;
        try (DataFileStream<Object> file = new DataFileStream<>(
                new ByteArrayInputStream(Samples.encode("Avro", FIELDS, Samples.DEFAULTS)),
                new GenericDatumReader<>())) {
            avro = file.getSchema().toString();
        }
        Map<String, String> schemas = Map.of(
                "/schemas/ids/1",
                avro,
                "/schemas/ids/2",
                Samples.SCHEMAS.files().read("shapes.proto").orElseThrow(),
                "/schemas/ids/3",
                "{}");
        registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            boolean known = schemas.containsKey(path) || path.startsWith("/subjects");
            byte[] body = JsonNodeFactory.instance
                    .objectNode()
                    .put("id", path.endsWith("latest") ? 2 : 1)
                    .put("schema", schemas.get(path))
                    .put("schemaType", path.endsWith("/1") ? "AVRO" : path.endsWith("/2") ? "PROTOBUF" : "JSON")
                    .put("error_code", 40403)
                    .toString()
                    .getBytes(UTF_8);
            try (exchange) {
                // Or else each answer waits for the acknowledgement of its headers.
                exchange.getResponseHeaders().add("Connection", "close");
                exchange.sendResponseHeaders(known ? 200 : 404, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        registry.start();
        settings = Samples.DEFAULTS.with(Map.of(
                "format_schema", "shapes:Row",
                "format_avro_schema_registry_url",
                        "http://127.0.0.1:" + registry.getAddress().getPort(),
                "output_format_avro_confluent_subject", "rows",
                "output_format_avro_codec", "null"));
    }

    Settings settings() {
        return settings;
    }

    static List<Field> fields(String format) {
        return format.matches("JSONAsString|LineAsString|RawBLOB") ? TEXT : FIELDS;
    }

    Decoder decoder(String format) {
        return Samples.decoder(format, fields(format), settings);
    }

    byte[] encode(String format, Block rows) throws IOException {
        return switch (format) {
            case "JSONAsString" -> Samples.encode("JSONEachRow", FIELDS, settings, rows);
            case "LineAsString", "RawBLOB" -> Samples.encode("TSV", FIELDS, settings, rows);
            case "JSONConfluent" -> {
                ByteArrayOutputStream framed = new ByteArrayOutputStream();
                framed.write(new byte[] {0, 0, 0, 0, 3});
                framed.write(Samples.encode("JSONEachRow", FIELDS, settings, rows));
                yield framed.toByteArray();
            }
            case "RowBinaryWithDefaults" -> {
                ByteArrayOutputStream flagged = new ByteArrayOutputStream();
                for (int row = 0; row < rows.rowCount(); row++) {
                    for (int i = 0; i < FIELDS.size(); i++) {
                        flagged.write(0);
                        flagged.write(Samples.encode(
                                "RowBinary",
                                FIELDS.subList(i, i + 1),
                                settings,
                                rows.take(new int[] {row}).slice(i, 1)));
                    }
                }
                yield flagged.toByteArray();
            }
            default -> Samples.encode(format, FIELDS, settings, rows);
        };
    }

    @Override
    public void close() {
        registry.stop(0);
    }
}
