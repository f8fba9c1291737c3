package dev.penstock.server.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the cases cannot set up or see, of reading a topic in a query and of writing to one. */
@Tag("slow")
class TopicsTest {
    private final Broker broker = Fixture.broker();
    private final String database = Fixture.newDatabase();
    private final Sql sql = Fixture.sql().with("database", database);
    private final String topic = Fixture.uniqueName();

    @Test
    void aLimitEndsTheReadingLongBeforeABadMessage() throws IOException {
        broker.createTopic(topic, 1);
        broker.produce(topic, 0, Collections.nCopies(500, "1\n".repeat(1000)));
        broker.produce(topic, 0, Collections.nCopies(20, "bad"));

        assertThat(sql.run("SELECT * FROM " + numbers() + " LIMIT 2")).isEqualTo("1\n1");
        assertThat(sql.post("SELECT count() FROM " + numbers()).text())
                .contains("topic " + topic + ", partition 0, offset 500:");
    }

    @Test
    void aPortThatSpeaksHttpIsNamedEvenBehindABrokerThatIsSilent() throws IOException {
        String http = URI.create(Fixture.server().url().toString()).getAuthority();
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(sql.post("DESCRIBE kafka('127.0.0.1:%d,%s', 't')".formatted(silent.getLocalPort(), http))
                            .text())
                    .contains("What answers at " + http + " is no Kafka broker");
        }
    }

    @Test
    void onlyCommittedTransactionsAreReadAndAnOpenOneIsTheEnd() throws IOException {
        broker.createTopic(topic, 1);
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", broker.address(), "transactional.id", topic),
                new StringSerializer(),
                new StringSerializer())) {
            producer.initTransactions();
            begin(producer, "1");
            producer.abortTransaction();
            begin(producer, "2");
            producer.commitTransaction();
            begin(producer, "3");
            producer.abortTransaction();
            begin(producer, "4");

            assertThat(sql.run("SELECT _offset, n FROM " + numbers())).isEqualTo("2\t2");
            producer.abortTransaction();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "snappy", "lz4", "zstd"})
    void messagesAreCompressed(String codec) throws Exception {
        broker.createTopic(topic, 1);
        createSink(
                broker.address(), "SETTINGS kafka_compression_codec = '" + codec + "', kafka_compression_level = 12");

        sql.run("INSERT INTO sink SELECT repeat('x', 100000)");

        assertThat(broker.values(topic, 0)).extracting(value -> value.length).containsExactly(100_001);
        int node =
                broker.admin().describeCluster().nodes().get().iterator().next().id();
        assertThat(broker.admin().describeLogDirs(List.of(node)).allDescriptions().get().get(node).values().stream()
                        .mapToLong(directory -> directory
                                .replicaInfos()
                                .get(new TopicPartition(topic, 0))
                                .size())
                        .sum())
                .isBetween(1L, 10_000L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "JSONCompact",
                "Values",
                "TSVWithNames",
                "RowBinaryWithNamesAndTypes",
                "MsgPack",
                "Avro",
                "JSONCompactColumns",
                "ProtobufSingle"
            })
    void eachMessageIsADocumentOfItsOwn(String format) throws IOException {
        broker.createTopic(topic, 1);
        Fixture.writeSchemaFile(topic + ".proto", "syntax = \"proto3\"; message M { string s = 1; }");
        sql.run("CREATE TABLE sink (s String) ENGINE = Kafka('%s', '%s', 'unused', '%s', '', '%2$s:M')"
                .formatted(broker.address(), topic, format));

        sql.run("INSERT INTO sink VALUES ('a'), ('b'), ('c')");

        assertThat(sql.with("stream_like_engine_allow_direct_select", "1")
                        .run("SELECT _offset, s FROM sink ORDER BY s"))
                .isEqualTo("0\ta\n1\tb\n2\tc");
    }

    @Test
    void theTopicsOwnLimitDecidesWhatIsTooLarge() throws Exception {
        createTopic(Map.of("max.message.bytes", "2000"));
        createSink(broker.address(), "");

        assertThat(sql.post("INSERT INTO sink SELECT repeat('x', 1000 * number) FROM numbers(3)")
                        .text())
                .contains("which takes 2000");
        sql.run("INSERT INTO sink SELECT repeat('x', 1800) FROM numbers(50)");

        assertThat(broker.values(topic, 0)).hasSize(50);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "snappy", "lz4", "zstd"})
    void aMessageCountsByItsCompressedSize(String codec) throws Exception {
        createTopic(Map.of("max.message.bytes", "20000"));
        createSink(broker.address(), "SETTINGS kafka_compression_codec = '" + codec + "'");
        String noise = "arrayStringConcat(arrayMap(i -> hex(MD5(toString(i + 10000 * number))), range(%s)))";

        // Each fits alone, and no two of the large ones fit in one batch.
        sql.run("INSERT INTO sink SELECT if(number %% 2, 'small', repeat('x', 100000) || %s) FROM numbers(20)"
                .formatted(noise.formatted(400)));
        String refusal = sql.post(
                        "INSERT INTO sink SELECT %s FROM numbers(2)".formatted(noise.formatted("2000 * number")))
                .text();

        assertThat(refusal).contains("after any compression", "which takes 20000", "TOO_LARGE_STRING_SIZE");
        assertThat(broker.values(topic, 0)).hasSize(20);
    }

    @Test
    void aTopicThatStoresUncompressedCountsTheWholeMessage() throws Exception {
        createTopic(Map.of("max.message.bytes", "2000", "compression.type", "uncompressed"));
        createSink(broker.address(), "SETTINGS kafka_compression_codec = 'zstd'");

        // A batch and its one record add 70 bytes, and the format a line's end.
        assertThat(sql.post("INSERT INTO sink VALUES ('first'), (repeat('x', 1930))")
                        .text())
                .contains("A message of 2001 bytes");
        sql.run("INSERT INTO sink SELECT repeat('x', 1929) FROM numbers(3)");

        assertThat(broker.values(topic, 0)).hasSize(3);
    }

    @Test
    void theClientPropertiesOfAClickHouseConfigAreTaken() throws Exception {
        broker.createTopic(topic, 5);
        sql.run("""
                CREATE TABLE queue (_key String) ENGINE = Kafka('%s', '%s', '%2$s', 'TSV') SETTINGS
                `kafka.enable_idempotence` = 'false', `kafka.request_timeout_ms` = 60000, `kafka.socket_keepalive_enable` = 'true',
                `kafka.partition_assignment_strategy` = 'cooperative-sticky, range', `kafka.ssl_ca_location` = 'probe',
                `kafka.retry_backoff_ms` = 250, `kafka.socket_receive_buffer_bytes` = 0, `kafka.connections_max_idle_ms` = 0,
                `kafka.socket_send_buffer_bytes` = 65536, `kafka.client_id` = 'mine', `kafka.partitioner` = 'murmur2_random',
                `kafka.compression_codec` = 'gzip', `kafka.compression_level` = 12, `kafka.enable_auto_commit` = 'true'
                """.formatted(broker.address(), topic));

        sql.run("INSERT INTO queue SELECT toString(number) FROM numbers(50)");
        sql.run("CREATE MATERIALIZED VIEW kept ENGINE = Memory AS SELECT _key AS k, _partition AS p FROM queue");
        sql.run("SYSTEM SYNC KAFKA queue");

        assertThat(sql.run("SELECT k, p FROM kept").lines().map(line -> line.split("\t")))
                .hasSize(50)
                .allSatisfy(row -> assertThat(Integer.parseInt(row[1]))
                        .isEqualTo(BuiltInPartitioner.partitionForKey(row[0].getBytes(UTF_8), 5)));
        ConsumerGroupDescription group = broker.admin()
                .describeConsumerGroups(List.of(topic))
                .all()
                .get()
                .get(topic);
        assertThat(group.partitionAssignor()).isEqualTo("range");
        assertThat(group.members()).extracting(MemberDescription::clientId).containsExactly("mine");
    }

    @Test
    void theBrokerDecidesWhereTheTopicsLimitIsNotKnown(@TempDir Path directory) throws IOException {
        try (KafkaSandbox kafka = KafkaSandbox.start(directory, 0, List.of(), Map.of("message.max.bytes", "3000000"))) {
            createSink(kafka.address(), "");

            // The topic does not exist until the first message creates it.
            sql.run("INSERT INTO sink SELECT repeat('xx', 1000000)");

            assertThat(sql.post("INSERT INTO sink SELECT repeat('xxxx', 1000000)")
                            .errorName())
                    .isEqualTo("TOO_LARGE_STRING_SIZE");
            sql.run("DROP TABLE sink");
        }
    }

    @Test
    void theSampleReachesTheNewestOfLargeMessages() throws IOException {
        broker.createTopic(topic, 1);
        broker.produce(topic, 0, Collections.nCopies(40, "{\"s\":\"" + "x".repeat(500_000) + "\"}"));
        broker.produce(topic, 0, List.of("{\"added\":1}"));

        assertThat(sql.run("DESCRIBE kafka('%s', '%s')".formatted(broker.address(), topic)))
                .contains("added");
    }

    @Test
    void anInsertThatOutgrowsTheOutboxArrivesWholeAndInOrder() throws IOException {
        broker.createTopic(topic, 1);
        createSink(broker.address(), "SETTINGS kafka_compression_codec = 'lz4'");

        sql.run("INSERT INTO sink SELECT toString(number) || ',' || repeat('x', 100000) FROM numbers(400)");

        assertThat(sql.run("SELECT count(), countIf(n = _offset) FROM kafka('%s', '%s', 'CSV', 'n UInt64, s String')"
                        .formatted(broker.address(), topic)))
                .isEqualTo("400\t400");
    }

    @Test
    void aTableKeepsOneProducerUntilItIsDropped() throws IOException {
        broker.createTopic(topic, 1);
        createSink(broker.address(), "");

        sql.run("INSERT INTO sink VALUES ('a')");
        List<Thread> first = clientThreads();
        sql.run("INSERT INTO sink VALUES ('b')");
        assertThat(clientThreads()).hasSize(1).isEqualTo(first);

        sql.run("DROP TABLE sink");
        await().until(() -> clientThreads().isEmpty());
    }

    @Test
    void aBrokerThatIsDownIsAnOutageAndNothingIsStored() throws IOException {
        // A socket that is bound but does not listen keeps the port from everyone else.
        try (Socket unused = new Socket()) {
            unused.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String address = "127.0.0.1:" + unused.getLocalPort();
            createSink(address, "");
            sql.run("CREATE TABLE t (s String) ENGINE = MergeTree ORDER BY s");
            sql.run("CREATE MATERIALIZED VIEW mv TO sink AS SELECT s FROM t");

            CompletableFuture<Answer> reading = CompletableFuture.supplyAsync(
                    () -> sql.post("SELECT * FROM kafka('%s', 't', 'RawBLOB')".formatted(address)));

            assertThat(List.of(sql.post("INSERT INTO t VALUES ('a')"), reading.join()))
                    .allSatisfy(answer -> {
                        assertThat(answer.errorName()).isEqualTo("NETWORK_ERROR");
                        assertThat(answer.text()).contains(address);
                    });
            assertThat(sql.run("SELECT count() FROM t")).isEqualTo("0");
        }
    }

    private void begin(KafkaProducer<String, String> producer, String value) {
        producer.beginTransaction();
        Future<?> unused = producer.send(new ProducerRecord<>(topic, value));
        producer.flush();
    }

    private String numbers() {
        return "kafka('%s', '%s', 'CSV', 'n UInt8')".formatted(broker.address(), topic);
    }

    private void createTopic(Map<String, String> configs) throws Exception {
        broker.admin()
                .createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(configs)))
                .all()
                .get();
        broker.createTopic(topic, 1);
    }

    private void createSink(String address, String settings) {
        sql.run("CREATE TABLE sink (s String) ENGINE = Kafka('%s', '%s', 'unused', 'TSV') %s"
                .formatted(address, topic, settings));
    }

    private List<Thread> clientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().contains(database + "-sink"))
                .toList();
    }
}
