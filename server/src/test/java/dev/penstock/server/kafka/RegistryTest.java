package dev.penstock.server.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpHandler;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.format.schema.SchemaId;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.FakeRegistry;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Identity;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Formats whose schemas come from a registry or a file, when those fail. */
@Tag("slow")
class RegistryTest {
    private static final String RECORD = """
            {"type":"record","name":"Event","fields":[{"name":"id","type":"long"}]}""";
    private static final String PASSWORD = "s3cr/et+@:x";

    private final FakeRegistry registry = new FakeRegistry();
    private final String name = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", name);
    private final String urlWithPassword = registry.url().replace("://", "://ann:" + PASSWORD + "@");

    RegistryTest() {
        registry.register(1, "AVRO", RECORD, Map.of());
        registry.register(2, "AVRO", RECORD.replace("[", "[{\"name\":\"added\",\"type\":\"null\"},"), Map.of());
        sql.run("CREATE TABLE kept (id Int64) ENGINE = MergeTree ORDER BY id");
    }

    @AfterEach
    void dropAll() {
        sql.run("DROP DATABASE " + name + " SYNC");
        registry.close();
    }

    @Test
    void goodMessagesWaitThroughAnOutageAndThenLandOnce() throws Exception {
        String mode = "kafka_handle_error_mode = 'dead_letter_queue'";
        stream("AvroConfluent", mode + ", format_avro_schema_registry_url = '" + urlWithPassword + "'");
        produce("000000000102");
        sql.run("SYSTEM SYNC KAFKA queue");
        registry.handleWith(exchange -> FakeRegistry.reply(exchange, 503, "later"));

        produce("000000000104", "000000000206", "000000000108");
        String error = awaitState("retrying");
        for (int seen = registry.requests(); registry.requests() == seen; ) {
            Thread.sleep(20);
        }

        assertThat(error).contains("status 503").doesNotContain("s3cr");
        assertThat(sql.run("SELECT max(id) FROM kept")).isIn("1", "2");
        registry.handleWith(registry::serve);
        awaitState("running");
        sql.run("SYSTEM SYNC KAFKA queue");
        assertThat(sql.run("SELECT id FROM kept ORDER BY id")).isEqualTo("1\n2\n3\n4");

        produce("00000000620c");
        sql.run("SYSTEM SYNC KAFKA queue");
        assertThat(sql.run("SELECT error FROM system.dead_letter_queue WHERE database = currentDatabase()"))
                .hasLineCount(1)
                .contains("has no schema with the id 98");

        sql.run("ALTER TABLE queue RESET SETTING kafka_handle_error_mode");
        produce("00000000010a", "00000000630c");
        assertThat(awaitState("blocked")).contains("has no schema with the id 99");
        assertThat(sql.run("SELECT count() FROM kept")).isEqualTo("5");
    }

    @Test
    void aStreamWaitsForItsSchemaFileAndFollowsChangesToIt() throws Exception {
        stream("ProtobufSingle", "kafka_schema = '" + name + ":Event'");
        produce("08011005");
        assertThat(awaitState("retrying")).contains(name + ".proto", "format_schemas");

        Fixture.writeSchemaFile(name + ".proto", "syntax = 'proto3'; message Event { int64 id = 1; }");
        awaitState("running");
        sql.run("SYSTEM SYNC KAFKA queue");
        Fixture.writeSchemaFile(name + ".proto", "syntax = 'proto3'; message Event { int64 id = 2; }");
        produce("08011005");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT id FROM kept ORDER BY id")).isEqualTo("1\n5");
    }

    @Test
    void credentialsAreSentAndStoredButNeverShown() throws IOException {
        String expected = "Basic " + Base64.getEncoder().encodeToString(("ann:" + PASSWORD).getBytes(UTF_8));
        registry.handleWith(exchange -> {
            String given = exchange.getRequestHeaders().getFirst("Authorization");
            if (expected.equals(given)) {
                registry.serve(exchange);
            } else {
                FakeRegistry.reply(exchange, 401, "{\"message\":\"s3cr " + given + "\"}");
            }
        });
        stream("AvroConfluent", "format_avro_schema_registry_url = '" + urlWithPassword + "'");
        sql.run("DETACH TABLE queue");
        sql.run("ATTACH TABLE queue");
        produce("000000000102");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT id FROM kept")).isEqualTo("1");
        assertThat(List.of(
                        sql.run("SHOW CREATE TABLE queue"),
                        sql.run("SELECT * FROM system.tables WHERE name = 'queue' AND database = '" + name + "'")))
                .allSatisfy(shown ->
                        assertThat(shown).contains("http://[HIDDEN]@127.0.0.1").doesNotContain("s3cr"));
        assertThat(insert(urlWithPassword.replace("@:x", "%40%3Ax")).succeeded())
                .isTrue();
        assertThat(List.of(
                        insert(urlWithPassword.replace(":x", ":y")),
                        insert(urlWithPassword.replace(":x", "%zz")),
                        insert(urlWithPassword.replace("http", "ftp")),
                        insert(urlWithPassword.replace("@127", " 127")),
                        sql.post("SELECT 1 SETTINGS format_avro_schema_registry_url = '" + urlWithPassword + "' oops")))
                .allSatisfy(
                        answer -> assertThat(answer.text()).startsWith("Code: ").doesNotContain("s3cr", "Basic"));
        assertThat(insert(registry.url()).text()).contains("status 401", "Check the user and the password");
    }

    @Test
    void aSchemaIsFetchedOnceAndAnUnknownIdEachTime() {
        assertThat(insert(registry.url()).succeeded()).isTrue();
        assertThat(insert(registry.url()).succeeded()).isTrue();
        assertThat(registry.requests()).isEqualTo(1);

        assertThat(insert(registry.url(), "000000000702").errorName()).isEqualTo("INCORRECT_DATA");
        registry.register(7, "AVRO", RECORD, Map.of());
        assertThat(insert(registry.url(), "000000000702").succeeded()).isTrue();
    }

    @Test
    void aRunOfMessagesWithAnUnknownIdCostsFewRequests() throws IOException {
        stream(
                "AvroConfluent",
                "kafka_skip_broken_messages = 1, format_avro_schema_registry_url = '" + registry.url() + "'");
        produce(Collections.nCopies(1000, "000000000702").toArray(String[]::new));
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT count() FROM system.dead_letter_queue WHERE database = currentDatabase()"))
                .isEqualTo("1000");
        assertThat(registry.requests()).isLessThan(100);
    }

    @Test
    void aRunningStreamForgetsTheSchemasOfARegistryThatWasRebuilt() throws IOException {
        stream("AvroConfluent", "format_avro_schema_registry_url = '" + registry.url() + "'");
        produce("000000000102");
        sql.run("SYSTEM SYNC KAFKA queue");
        registry.register(1, "AVRO", RECORD.replace("[", "[{\"name\":\"first\",\"type\":\"long\"},"), Map.of());

        sql.run("SYSTEM DROP FORMAT SCHEMA CACHE");
        produce("00000000010406");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT id FROM kept ORDER BY id")).isEqualTo("1\n3");
    }

    @Test
    void theTableFunctionTakesTheRegistryFromACollectionAndOverridesNothing() throws IOException {
        Fixture.broker().createTopic(name, 1);
        produce("000000000102");
        sql.run("""
            CREATE NAMED COLLECTION %s AS kafka_broker_list = '%s', kafka_topic_list = '%1$s' NOT OVERRIDABLE,
                kafka_group_name = 'g' NOT OVERRIDABLE, kafka_format = 'AvroConfluent' NOT OVERRIDABLE,
                format_avro_schema_registry_url = '%s'""".formatted(name, Fixture.broker().address(), urlWithPassword));
        String query = "SELECT id FROM kafka(%s, '%1$s')".formatted(name);

        assertThat(sql.run(query)).isEqualTo("1");
        assertThat(sql.with("format_avro_schema_registry_url", registry.url() + "/other")
                        .post(query)
                        .text())
                .contains("/other has no schema");
        sql.run("DROP NAMED COLLECTION " + name);
    }

    @Test
    void httpsTrustsWhatTheJvmTrustsAndChecksTheHost(@TempDir Path directory) throws Exception {
        SSLContext trusting = Identity.context(directory, "registry");
        SSLContext usual = SSLContext.getDefault();
        List<String> authorizations = new CopyOnWriteArrayList<>();
        try (FakeRegistry secure = new FakeRegistry(trusting)) {
            secure.register(1, "AVRO", RECORD, Map.of());
            secure.handleWith(exchange -> {
                authorizations.add(exchange.getRequestHeaders().getFirst("Authorization"));
                secure.serve(exchange);
            });
            String url = secure.url().replace("://", "://ann:" + PASSWORD + "@");
            Function<String, String> fetch = address -> new SchemaSources(directory)
                    .registry(QuerySettings.defaults().with(Map.of("format_avro_schema_registry_url", address)))
                    .schema(new SchemaId.Numbered(1, ""))
                    .text();

            Throwable untrusted = catchThrowable(() -> fetch.apply(url));
            SSLContext.setDefault(trusting);
            Throwable misnamed = catchThrowable(() -> fetch.apply(url.replace("127.0.0.1", "localhost")));

            assertThat(fetch.apply(url)).isEqualTo(RECORD);
            assertThat(authorizations)
                    .containsExactly(
                            "Basic " + Base64.getEncoder().encodeToString(("ann:" + PASSWORD).getBytes(UTF_8)));
            assertThat(List.of(untrusted, misnamed))
                    .allSatisfy(error -> assertThat(error)
                            .isExactlyInstanceOf(PenstockException.class)
                            .hasMessageContaining("SSLHandshakeException")
                            .hasMessageNotContaining("s3cr"));
        } finally {
            SSLContext.setDefault(usual);
        }
    }

    @Test
    void onlyTheRegistrysOwnWordBlamesTheMessage() {
        Map<String, HttpHandler> outages = Map.of(
                "status 404 and no schema",
                exchange -> FakeRegistry.reply(exchange, 404, "<html>Not found</html>"),
                "status 200 and no schema",
                exchange -> FakeRegistry.reply(exchange, 200, "[".repeat(100_000)),
                "Redirects are not followed",
                exchange -> {
                    exchange.getResponseHeaders().add("Location", registry.url() + "/schemas/ids/2");
                    FakeRegistry.reply(exchange, 302, "moved");
                },
                "larger than the limit of 8 MiB",
                exchange -> FakeRegistry.reply(exchange, 200, " ".repeat(9 << 20)));
        outages.forEach((expected, handler) -> {
            int before = registry.requests();
            registry.handleWith(handler);

            Answer answer = insert(registry.url());

            assertThat(answer.text()).contains(expected);
            assertThat(answer.errorName()).isIn("RECEIVED_ERROR_FROM_REMOTE_IO_SERVER", "NETWORK_ERROR");
            assertThat(registry.requests()).isEqualTo(before + 1);
        });
    }

    @Test
    void aRegistryThatStopsInMidAnswerIsGivenUp() {
        registry.handleWith(exchange -> exchange.sendResponseHeaders(200, 100));

        assertThat(insert(registry.url()).text()).contains("did not answer within 5 s", "TIMEOUT_EXCEEDED");
    }

    @ParameterizedTest
    @ValueSource(strings = {"AvroConfluent", "ProtobufConfluent"})
    void whatIsWrittenWithASubjectIsReadByItsId(String format) throws Exception {
        registry.register(3, "PROTOBUF", "syntax = 'proto3'; message Event { sint64 id = 4; }", Map.of());
        Sql registered = sql.with("format_avro_schema_registry_url", registry.url());
        Sql query = registered
                .with("output_format_avro_confluent_subject", "of/3")
                .with("query", "SELECT toInt64(-7) AS id FORMAT " + format);

        byte[] message = Sql.HTTP
                .send(query.request().build(), HttpResponse.BodyHandlers.ofByteArray())
                .body();
        registered.with("query", "INSERT INTO kept FORMAT " + format).post(message);

        assertThat(sql.run("SELECT id FROM kept")).isEqualTo("-7");
    }

    @Test
    void aTopicsSubjectFindsItsSchemaAndTheReferencesInTheirContext() throws Exception {
        String other = name + "_other";
        registry.answer("/schemas/ids/1?subject=" + name + "-value", """
                {"subject": ":.staging:%s-value", "schema": "[\\"Event\\"]",
                 "references": [{"name": "Event", "subject": "event", "version": 1}]}""".formatted(name));
        registry.answer(
                "/subjects/%3A.staging%3Aevent/versions/1", "{\"schema\": \"" + RECORD.replace("\"", "\\\"") + "\"}");
        // As a registry answers that does not fall back on the default context by itself.
        registry.handleWith(exchange -> {
            if (("subject=" + other + "-value").equals(exchange.getRequestURI().getQuery())) {
                FakeRegistry.reply(exchange, 404, "{\"error_code\": 40401}");
            } else {
                registry.serve(exchange);
            }
        });
        Fixture.broker().createTopic(name, 1);
        Fixture.broker().createTopic(other, 1);
        produce("00000000010002");
        Fixture.broker()
                .produce(List.of(new ProducerRecord<>(other, HexFormat.of().parseHex("000000000104"))));

        assertThat(sql.with("format_avro_schema_registry_url", registry.url())
                        .run("SELECT id FROM kafka('%s', '%s,%s', 'AvroConfluent', 'id Int64') ORDER BY id"
                                .formatted(Fixture.broker().address(), name, other)))
                .isEqualTo("1\n2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        AvroConfluent     | AVRO     |      | 02               | 04               | 1 2 2 3
        JSONConfluent     | JSON     |      | 7b226964223a317d | 7b226964223a327d | 1 2 2 3
        ProtobufConfluent | PROTOBUF | 0202 | ''               | 1002             | 0 2 2 3
        """)
    void aHeaderMayNameTheSchema(String format, String type, String indexes, String first, String second, String ids)
            throws Exception {
        String proto = "syntax = 'proto3'; message Other { int64 id = 1; } message Event { int64 id = 2; }";
        registry.register(7, type, type.equals("PROTOBUF") ? proto : RECORD, Map.of());
        registry.name(7, UUID.fromString("00112233-4455-6677-8899-aabbccddeeff"));
        String rest = Objects.requireNonNullElse(indexes, "");
        String late = "01" + "ff".repeat(16) + rest;
        String third = second.replace("04", "06").replace("02", "03").replace("32", "33");
        stream(
                format,
                "kafka_handle_error_mode = 'dead_letter_queue', format_avro_schema_registry_url = '%s'"
                        .formatted(registry.url()));

        Fixture.broker()
                .produce(List.of(
                        withSchemaHeader("0100112233445566778899aabbccddeeff" + rest, first),
                        withSchemaHeader("0000000007" + rest, second),
                        withSchemaHeader(late, third)));
        produce("0000000007" + rest + second);
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT error FROM system.dead_letter_queue WHERE database = currentDatabase()"))
                .hasLineCount(1)
                .contains("has no schema with the id ffffffff-ffff-ffff-ffff-ffffffffffff");
        registry.name(7, new UUID(-1, -1));
        sql.run("SYSTEM REPLAY DEAD LETTERS queue");
        assertThat(sql.run("SELECT id FROM kept ORDER BY id")).isEqualTo(ids.replace(' ', '\n'));
    }

    private ProducerRecord<byte[], byte[]> withSchemaHeader(String header, String value) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(name, HexFormat.of().parseHex(value));
        record.headers().add("__value_schema_id", HexFormat.of().parseHex(header));
        return record;
    }

    private void stream(String format, String settings) throws IOException {
        Fixture.broker().createTopic(name, 1);
        sql.run("CREATE TABLE queue (id Int64) ENGINE = Kafka('%s', '%s', '%2$s', '%s') SETTINGS %s"
                .formatted(Fixture.broker().address(), name, format, settings));
        sql.run("CREATE MATERIALIZED VIEW load TO kept AS SELECT id FROM queue");
    }

    private void produce(String... hex) throws IOException {
        Fixture.broker()
                .produce(Arrays.stream(hex)
                        .map(value -> new ProducerRecord<byte[], byte[]>(
                                name, HexFormat.of().parseHex(value)))
                        .toList());
    }

    /** Returns the partition's error. */
    private String awaitState(String state) throws InterruptedException {
        String query = "SELECT state, last_error FROM system.kafka_consumers_info WHERE database = '" + name + "'";
        String row = sql.run(query);
        for (int attempt = 0; attempt < 600 && !row.startsWith(state); attempt++) {
            Thread.sleep(50);
            row = sql.run(query);
        }
        assertThat(row).startsWith(state);
        return row;
    }

    private Answer insert(String url) {
        return insert(url, "000000000102");
    }

    private Answer insert(String url, String hex) {
        return sql.with("format_avro_schema_registry_url", url)
                .with("query", "INSERT INTO kept FORMAT AvroConfluent")
                .post(HexFormat.of().parseHex(hex));
    }
}
