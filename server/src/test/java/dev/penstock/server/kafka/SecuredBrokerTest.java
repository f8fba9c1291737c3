package dev.penstock.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.read.ListAppender;
import dev.penstock.sandbox.KafkaSandbox;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.FakeTokenEndpoint;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Identity;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** One broker that demands TLS or SASL, and one server whose config has credentials for it. Each secret holds "hush". */
@Tag("slow")
class SecuredBrokerTest {
    /** It would end the JAAS text's string and add an option, if it were not quoted. */
    private static final String AWKWARD_PASSWORD = "hush\\\" tokenauth=\"true\"; {x} '";

    private static final Logger PENSTOCK_LOG = (Logger) LoggerFactory.getLogger("dev.penstock");
    private static final ListAppender<ILoggingEvent> LOG = new ListAppender<>();

    @TempDir
    static Path directory;

    private static Identity brokerIdentity;
    private static Identity client;
    private static KafkaSandbox kafka;
    private static Broker broker;
    private static FakeTokenEndpoint tokens;
    private static PenstockServer server;

    private final String name = Fixture.uniqueName();
    private final Sql sql = new Sql(server.url()).with("database", name).with("receive_timeout", "40");

    @BeforeAll
    static void start() throws Exception {
        brokerIdentity = Identity.generate(directory, "broker");
        client = Identity.generate(directory, "client");
        kafka = KafkaSandbox.start(
                directory.resolve("kafka"), 0, List.of("SSL", "SASL_SSL", "SASL_PLAINTEXT"), brokerSettings());
        broker = new Broker(kafka.address());
        tokens = new FakeTokenEndpoint();
        setPassword("awkward", ScramMechanism.SCRAM_SHA_256, AWKWARD_PASSWORD);
        Files.writeString(directory.resolve("ca.pem"), brokerIdentity.certificate());
        Files.writeString(
                Files.createDirectory(directory.resolve("authorities")).resolve("broker.crt"),
                brokerIdentity.certificate());
        Files.writeString(directory.resolve("password"), "plain-hush\n");
        Path config = Files.writeString(directory.resolve("server.yaml"), """
                http_port: 0
                data_dir: data
                query_memory_mb: 256
                kafka:
                  allowed_brokers: %s
                  allowed_token_endpoints: %s
                  security.protocol: sasl_ssl
                  ssl_ca_location: ca.pem
                  sasl_mechanism: PLAIN
                  sasl_username: nobody
                  consumer:
                    sasl_username: plain
                    sasl_password_location: password
                named_collections:
                  mutual:
                    kafka_broker_list: %s
                    kafka:
                      security_protocol: ssl
                      ssl_ca_location: authorities
                      ssl_certificate_location: client.pem
                      ssl_key_location: client.key
                  probing:
                    kafka_broker_list: %3$s
                    kafka:
                      security_protocol: ssl
                      ssl_ca_location: probe
                """.formatted(
                        kafka.address("SASL_SSL"), tokens.url(), kafka.address("SSL")));
        LOG.start();
        PENSTOCK_LOG.addAppender(LOG);
        server = PenstockServer.start(ConfigFile.read(config));
    }

    private static Map<String, String> brokerSettings() {
        Map<String, String> settings = new HashMap<>(Map.of(
                "ssl.keystore.type", "PEM",
                "ssl.keystore.certificate.chain", brokerIdentity.certificate(),
                "ssl.keystore.key", brokerIdentity.key(),
                "ssl.truststore.type", "PEM",
                "ssl.truststore.certificates", client.certificate(),
                "listener.name.ssl.ssl.client.auth", "required",
                "sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
                "connections.max.reauth.ms", "2000"));
        Map<String, String> modules = Map.of(
                "plain", "plain.PlainLoginModule required user_plain=\"plain-hush\"",
                "scram-sha-256", "scram.ScramLoginModule required",
                "scram-sha-512", "scram.ScramLoginModule required",
                "oauthbearer", "oauthbearer.OAuthBearerLoginModule required");
        for (String listener : List.of("sasl_ssl", "sasl_plaintext")) {
            modules.forEach((mechanism, module) -> settings.put(
                    "listener.name." + listener + "." + mechanism + ".sasl.jaas.config",
                    "org.apache.kafka.common.security." + module + ";"));
        }
        return settings;
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
        tokens.close();
        broker.close();
        kafka.close();
        PENSTOCK_LOG.detachAppender(LOG);
        assertThat(LOG.list)
                .map(event -> event.getFormattedMessage() + ThrowableProxyUtil.asString(event.getThrowableProxy()))
                .noneMatch(line -> line.contains("hush"));
    }

    @BeforeEach
    void createTopicAndTarget() throws IOException {
        broker.createTopic(name, 1);
        produce(0, 100);
        new Sql(server.url()).run("CREATE DATABASE " + name);
        sql.run("CREATE TABLE target (source String, id UInt32) ENGINE = MergeTree ORDER BY id");
    }

    @AfterEach
    void drop() {
        sql.run("DROP DATABASE " + name);
    }

    @Test
    void eachTableLogsInItsOwnWay() throws IOException {
        read("configured", "SETTINGS kafka_broker_list = '%s',".formatted(kafka.address("SASL_SSL")));
        read("scram", """
                SETTINGS kafka_broker_list = '%s', kafka_security_protocol = 'sasl_plaintext',
                kafka_sasl_mechanism = 'SCRAM-SHA-256', kafka_sasl_username = 'awkward', kafka_sasl_password = $$%s$$,
                """.formatted(kafka.address("SASL_PLAINTEXT"), AWKWARD_PASSWORD));
        read("certified", """
                SETTINGS kafka_broker_list = '%s', kafka_security_protocol = 'SSL', kafka_ssl_certificate_pem = '%s',
                kafka_ssl_key_pem = '%s', kafka_ssl_key_password = '%s',
                """.formatted(
                        kafka.address("SSL"), client.certificate(), client.encryptedKey(), Identity.KEY_PASSWORD));
        read("bearer", bearer(FakeTokenEndpoint.SECRET));

        for (String table : List.of("configured", "scram", "certified", "bearer")) {
            assertStoredOnce(table, 100);
        }
        assertThat(sql.run("SELECT count() FROM kafka('%s', '%s', 'CSV', 'id UInt32')"
                        .formatted(kafka.address("SASL_SSL"), name)))
                .isEqualTo("100");
        int issued = tokens.issued();
        await().atMost(Duration.ofSeconds(30)).until(() -> tokens.issued() >= issued + 2);
        sql.run("INSERT INTO bearer SELECT 100 + number FROM numbers(100)");
        assertStoredOnce("bearer", 200);
        assertThat(sql.run("SELECT * FROM system.tables")).doesNotContain("hush", "PRIVATE KEY", Identity.KEY_PASSWORD);
    }

    @Test
    void probeTrustsOnlyTheAuthoritiesOfTheJvm() {
        assertThat(sql.post("SELECT * FROM kafka(probing, '%s', 'CSV', 'id UInt32')".formatted(name))
                        .text())
                .contains("SSL handshake failed")
                .doesNotContain("Cannot read ssl_ca_location");
    }

    @Test
    void writingAndLookingLogInToo() {
        String engine = "ENGINE = Kafka('%s', '%s', 'unused', 'CSV')".formatted(kafka.address("SASL_SSL"), name);
        sql.run("CREATE TABLE nobody (id UInt32) " + engine + " SETTINGS kafka_sasl_password = 'wrong-hush'");
        sql.run("CREATE TABLE sink (id UInt32) " + engine
                + " SETTINGS kafka_sasl_username = 'plain', kafka_sasl_password = 'plain-hush'");

        assertThat(sql.post("INSERT INTO nobody VALUES (100)").text())
                .contains("Authentication failed")
                .doesNotContain("hush");
        sql.run("INSERT INTO sink VALUES (100)");

        assertThat(sql.run("SELECT count(), max(c1) FROM kafka('%s', '%s', 'CSV')"
                        .formatted(kafka.address("SASL_SSL"), name)))
                .isEqualTo("101\t100");
        assertThat(sql.run("""
                SELECT messages FROM kafkaTopics('%s', kafka_security_protocol = 'sasl_plaintext', kafka_sasl_mechanism = 'SCRAM-SHA-256',
                kafka_sasl_username = 'awkward', kafka_sasl_password = $$%s$$) WHERE name = '%s'
                """.formatted(kafka.address("SASL_PLAINTEXT"), AWKWARD_PASSWORD, name)))
                .isEqualTo("101");
        assertThat(sql.post("SELECT * FROM kafka('%s', '%s')".formatted(broker.address(), name))
                        .errorName())
                .isEqualTo("ACCESS_DENIED");
    }

    @Test
    void aWrongPasswordShowsAndARotatedOneIsTakenUpWithoutARestart() throws Exception {
        setPassword(name, ScramMechanism.SCRAM_SHA_512, "first-hush");
        sql.run("""
                CREATE NAMED COLLECTION %s AS kafka_broker_list = '%s', kafka.security_protocol = 'sasl_ssl',
                kafka.ssl_ca_pem = '%s', kafka.sasl_mechanism = 'SCRAM-SHA-512', kafka.sasl_username = '%1$s',
                kafka.sasl_password = 'wrong-hush'
                """.formatted(name, kafka.address("SASL_SSL"), brokerIdentity.certificate()));
        read("queue", "(" + name + ") SETTINGS");
        awaitError("queue", "invalid credentials with SASL mechanism SCRAM-SHA-512");

        sql.run("ALTER NAMED COLLECTION " + name + " SET kafka.sasl_password = 'first-hush'");
        assertStoredOnce("queue", 100);

        setPassword(name, ScramMechanism.SCRAM_SHA_512, "second-hush");
        produce(100, 200);
        awaitError("queue", "Authentication failed");
        produce(200, 300);
        sql.run("ALTER NAMED COLLECTION " + name + " SET kafka.sasl_password = 'second-hush'");
        assertStoredOnce("queue", 300);
        assertThat(sql.run("SELECT partition, state, last_error FROM system.kafka_consumers_info"))
                .isEqualTo("0\trunning\t");
    }

    @Test
    void pemFilesAreReadAgainUntilTheBrokerTakesThem() throws IOException {
        read("queue", "(mutual) SETTINGS");
        awaitError("queue", "Cannot read ssl_certificate_location");

        Files.writeString(directory.resolve("client.key"), brokerIdentity.key());
        Files.writeString(directory.resolve("client.pem"), brokerIdentity.certificate());
        await().untilAsserted(() ->
                assertThat(sql.post("SYSTEM SYNC KAFKA queue").text()).contains("Received fatal alert"));

        Files.writeString(directory.resolve("client.key"), client.key());
        Files.writeString(directory.resolve("client.pem"), client.certificate());
        await().atMost(Duration.ofSeconds(30))
                .until(() -> sql.run("SELECT count() FROM target").equals("100"));
        assertStoredOnce("queue", 100);
    }

    @Test
    void whatKeepsATableOutIsNamed() {
        String tls = "SETTINGS kafka_security_protocol = 'ssl', kafka_broker_list = ";
        read("untrusted", tls + "'%s', kafka_ssl_ca_pem = '%s',".formatted(kafka.address("SSL"), client.certificate()));
        read(
                "locked",
                tls
                        + "'%s', kafka_ssl_certificate_pem = '%s', kafka_ssl_key_pem = '%s', kafka_ssl_key_password = 'hush',"
                                .formatted(kafka.address("SSL"), client.certificate(), client.encryptedKey()));
        read("unknown", bearer("wrong-hush"));
        read(
                "plain",
                "SETTINGS kafka_security_protocol = 'plaintext', kafka_broker_list = '%s',"
                        .formatted(kafka.address("SSL")));

        awaitError("untrusted", "SSL handshake failed: ");
        awaitError("locked", "ssl_key_password does not decrypt");
        awaitError("unknown", "answered 401 (invalid_client)");
        awaitError("plain", "demands TLS");
    }

    private static String bearer(String secret) {
        return """
                SETTINGS kafka_broker_list = '%s', kafka_sasl_mechanism = 'OAUTHBEARER',
                kafka_sasl_oauthbearer_token_endpoint_url = '%s', kafka_sasl_oauthbearer_scope = 'kafka read',
                kafka_sasl_oauthbearer_client_id = '%s', kafka_sasl_oauthbearer_client_secret = '%s',
                kafka_sasl_oauthbearer_extensions = 'logicalCluster=lkc-1',
                """.formatted(kafka.address("SASL_SSL"), tokens.url(), FakeTokenEndpoint.CLIENT, secret);
    }

    private void read(String table, String connection) {
        sql.run(
                "CREATE TABLE %s (id UInt32) ENGINE = Kafka %s kafka_topic_list = '%s', kafka_group_name = '%3$s-%1$s', kafka_format = 'CSV'"
                        .formatted(table, connection, name));
        sql.run("CREATE MATERIALIZED VIEW %s_view TO target AS SELECT '%1$s' AS source, id FROM %1$s".formatted(table));
    }

    private void awaitError(String table, String text) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(sql.run(
                                "SELECT partition, state, last_error FROM system.kafka_consumers_info WHERE table = '"
                                        + table + "'"))
                        .startsWith("-1\tretrying\t")
                        .contains(text)
                        .doesNotContain("hush"));
    }

    private void assertStoredOnce(String table, int count) {
        sql.run("SYSTEM SYNC KAFKA " + table);
        assertThat(sql.run("SELECT count(), uniqExact(id) FROM target WHERE source = '" + table + "'"))
                .isEqualTo(count + "\t" + count);
    }

    private void produce(int first, int end) throws IOException {
        broker.produce(
                name, 0, IntStream.range(first, end).mapToObj(String::valueOf).toList());
    }

    private static void setPassword(String user, ScramMechanism mechanism, String password) throws Exception {
        broker.admin()
                .alterUserScramCredentials(List.of(
                        new UserScramCredentialUpsertion(user, new ScramCredentialInfo(mechanism, 4096), password)))
                .all()
                .get();
    }
}
