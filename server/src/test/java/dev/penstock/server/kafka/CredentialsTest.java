package dev.penstock.server.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What SQL may say of a client, and where secrets must not show. No table here has a view, so none connects. */
@Tag("slow")
class CredentialsTest {
    private static final String REST = "kafka_topic_list = 't', kafka_group_name = 'g', kafka_format = 'CSV'";

    @TempDir
    static Path directory;

    private static PenstockServer server;

    private final Sql sql = new Sql(server.url());

    @BeforeAll
    static void start() throws IOException {
        server = PenstockServer.start(ConfigFile.read(Files.writeString(directory.resolve("server.yaml"), """
                http_port: 0
                data_dir: data
                query_memory_mb: 256
                kafka:
                  allowed_brokers: 127.0.0.1:1
                  security_protocol: sasl_ssl
                  sasl_mechanism: SCRAM-SHA-512
                  sasl_username: operator
                  sasl_password: hush
                  topics:
                    open.data:
                      security_protocol: plaintext
                named_collections:
                  oauth:
                    kafka_broker_list: 127.0.0.1:2
                    kafka_security_protocol: sasl_ssl
                    kafka_sasl_mechanism: OAUTHBEARER
                    kafka_sasl_oauthbearer_token_endpoint_url: https://127.0.0.1:3/token
                    kafka_sasl_oauthbearer_client_id: operator
                    kafka_sasl_oauthbearer_client_secret: hush
                  kerberos:
                    kafka_broker_list: 127.0.0.1:2
                    kafka:
                      security_protocol: sasl_ssl
                      sasl_mechanism: GSSAPI
                      sasl_kerberos_principal: operator
                      sasl_kerberos_keytab: operator.keytab
                  iam:
                    kafka_broker_list: 127.0.0.1:2
                    kafka:
                      sasl_mechanism: AWS_MSK_IAM
                      topics:
                        t:
                          security_protocol: sasl_ssl
                  mutual:
                    kafka_broker_list: 127.0.0.1:2
                    kafka:
                      producer:
                        security_protocol: ssl
                        ssl_key_location: client.key
                        ssl_ca_location: ca.pem
                """)));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SETTINGS kafka_broker_list = '127.0.0.1:1,127.0.0.1:9',                         | to 127.0.0.1:9. Add that broker to allowed_brokers
            SETTINGS kafka_broker_list = '127.0.0.1:9', kafka_sasl_username = 'me',         | would send sasl_password
            SETTINGS kafka_broker_list = '127.0.0.1:9', kafka_sasl_password = '',           | would send
            SETTINGS kafka_broker_list = '127.0.0.1:1', kafka_sasl_mechanism = 'PLAIN',     | only the config can set sasl_mechanism
            SETTINGS kafka_broker_list = '127.0.0.1:1', kafka_ssl_ca_pem = 'mine',          | only the config can set ssl_ca_pem
            SETTINGS kafka_security_protocol = 'sasl_plaintext', kafka_broker_list = '127.0.0.1:1', | only the config can set security_protocol
            (oauth, kafka_broker_list = '127.0.0.1:1') SETTINGS                             | would send sasl_oauthbearer_client_id
            (mutual, kafka_broker_list = '127.0.0.1:9') SETTINGS                            | would send ssl_key_pem
            (oauth, kafka.allowed_brokers = '*') SETTINGS                                   | can set allowed_brokers
            (oauth, kafka_sasl_oauthbearer_scope = 'admin') SETTINGS                        | only the config can set sasl_oauthbearer_scope
            (oauth, kafka_sasl_oauthbearer_token_endpoint_url = 'http://127.0.0.1:9') SETTINGS | only the config can set sasl_oauthbearer_token
            (mutual, kafka_sasl_oauthbearer_token_endpoint_url = 'http://127.0.0.1:9') SETTINGS | allowed_token_endpoints
            (mutual, kafka_sasl_oauthbearer_token_endpoint_url = 'file:///token') SETTINGS  | must be an http or https URL
            (kerberos, kafka_broker_list = '127.0.0.1:9') SETTINGS                          | would send the GSSAPI login
            (kerberos, kafka_security_protocol = 'sasl_plaintext') SETTINGS                 | only the config can set security_protocol
            (kerberos, kafka_sasl_kerberos_service_name = 'ldap') SETTINGS                  | can set sasl_kerberos_service_name
            (kerberos, kafka.sasl_kerberos_keytab = 'other.keytab') SETTINGS                | can set sasl_kerberos_keytab
            (iam, kafka_broker_list = '127.0.0.1:9', kafka_sasl_password = 'hush') SETTINGS | would send the AWS_MSK_IAM login
            (iam, kafka_ssl_endpoint_identification_algorithm = 'none') SETTINGS            | only the config can set ssl_endpoint
            (iam, kafka.producer.sasl_aws_role_arn = 'admin') SETTINGS                      | can set sasl_aws_role_arn
            (mutual, kafka.consumer.sasl_mechanisms = 'gssapi') SETTINGS                    | can set sasl_mechanism to GSSAPI
            SETTINGS kafka_broker_list = '127.0.0.1:9', kafka_sasl_mechanism = 'AWS_MSK_IAM', | can set sasl_mechanism to AWS_MSK_IAM
            (mutual) SETTINGS kafka_ssl_ca_location = 'ca.pem',                             | can set ssl_ca_location
            (mutual, kafka.consumer.topics.t.ssl.key.location = 'a.key') SETTINGS           | is unknown or not allowed
            (mutual, kafka.consumer.sasl_password_location = 'password') SETTINGS           | can set sasl_password_location
            (mutual, kafka.sasl_jaas_config = 'hush') SETTINGS                              | is unknown or not allowed
            (mutual, kafka.group_id = 'g') SETTINGS                                         | group_id is unknown or not allowed. Give kafka_group_name
            (mutual, kafka.transactional_id = 't') SETTINGS                                 | transactional_id is unknown or not allowed
            (mutual, kafka.partition_assignment_strategy = 'a.B') SETTINGS                  | must be range or roundrobin
            (mutual) SETTINGS kafka_ssl_ca_location = 'probe',                              | only the config can set ssl_ca_pem
            (mutual, kafka.interceptor_classes = 'a.B') SETTINGS                            | is unknown or not allowed
            (mutual, kafka_sasl_password = 'hush\\n') SETTINGS                              | without control characters
            """)
    void sqlCannotReachFilesClassesOrTheConfigsCredentials(String engine, String refusal) {
        assertThat(sql.post("CREATE TABLE refused (n UInt8) ENGINE = Kafka " + engine + " " + REST)
                        .text())
                .contains(refusal)
                .doesNotContain("hush");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "('127.0.0.1:1', 't', 'g', 'CSV')",
                "('127.0.0.1:9', 'open.data', 'g', 'CSV')",
                "('127.0.0.1:9', 't', 'g', 'CSV') SETTINGS kafka_security_protocol = 'plaintext'",
                "('127.0.0.1:9', 't', 'g', 'CSV') SETTINGS kafka_sasl_username = 'me', kafka_sasl_password = 'hush'",
                "(oauth, kafka_sasl_oauthbearer_client_secret = 'hush', kafka.ssl_key_pem = 'hush', " + REST + ")",
                "(mutual, kafka.ssl.key.pem = 'hush', kafka.consumer.ssl.key.password = 'hush', " + REST + ")",
                "(mutual, kafka.topics.t.sasl_oauthbearer_client_secret = 'hush', kafka.sasl.password = 'hush', " + REST
                        + ")",
                "(mutual) SETTINGS `kafka.producer.ssl.key.pem` = 'hush', kafka_ssl_key_pem = 'hush', " + REST
            })
    void whatSendsNoneOfThemAstrayIsTakenAndShownWithoutSecrets(String engine) {
        sql.run("CREATE OR REPLACE TABLE taken (n UInt8) ENGINE = Kafka" + engine);

        assertThat(sql.run("SHOW CREATE taken") + sql.run("SELECT * FROM system.tables WHERE name = 'taken'"))
                .contains(engine.contains("hush") ? "[HIDDEN]" : "127.0.0.1")
                .doesNotContain("hush");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kafka_sasl_password = 'hush' oops",
                "kafka_sasl_password = 'a\\'hush' oops",
                "kafka_sasl_password = 'a''b hush' oops",
                "kafka_sasl_password = 'it's a hush', a = 1",
                "kafka_sasl_password = 'hush",
                "kafka_sasl_password 'hush'",
                "`kafka.ssl.key.pem` = 'hush' oops",
                "kafka_sasl_password = hush",
                "kafka_sasl_password = \"a hush\"",
                "kafka_sasl_password = $x$a, hush$x$ oops",
                "kafka_sasl_password = \u2018a, hush\u2019 oops",
                "`kafka_sasl_password` /* new */ =\n    'hush' oops",
                "kafka_ssl_key_pem = '-----BEGIN PRIVATE KEY-----\nhush\nhush' oops",
                "kafka_sasl_oauthbearer_client_secret = '\u00e9hush', 1"
            })
    void aSyntaxErrorQuotesNoSecret(String settings) {
        assertThat(sql.post("CREATE TABLE t (n UInt8) ENGINE = Kafka SETTINGS " + settings)
                        .text())
                .contains("SYNTAX_ERROR", "[HIDDEN]")
                .doesNotContain("hush");
    }

    @ParameterizedTest
    @ValueSource(strings = {"secret--", "secret:a ", "\\'", "secret /*"})
    @Timeout(120)
    void theLongestStatementIsSearchedForSecretsInTime(String piece) {
        assertThat(sql.post("SET ? secret = 'a', b = secret '" + piece.repeat(1_000_000 / piece.length()))
                        .errorName())
                .isEqualTo("SYNTAX_ERROR");
        assertThat(sql.post("SET ? " + piece.repeat(1_000_000 / piece.length())).errorName())
                .isEqualTo("SYNTAX_ERROR");
    }

    @Test
    void aViewKeepsTheRegistrysPasswordAndShowsItNowhere() throws IOException {
        String settings = " SETTINGS format_avro_schema_registry_url = 'http://ann:hush@127.0.0.1:1'";
        sql.run("CREATE VIEW looking AS SELECT (SELECT 1" + settings + ") AS n FROM (SELECT 2" + settings + ")"
                + settings);

        assertThat(sql.run("SHOW CREATE looking") + sql.run("SELECT * FROM system.tables WHERE name = 'looking'"))
                .contains("http://[HIDDEN]@127.0.0.1:1")
                .doesNotContain("hush");
        assertThat(Files.readString(directory.resolve("data/store.sqlite-wal"), ISO_8859_1))
                .contains("ann:hush@")
                .doesNotContain("[HIDDEN]");
    }

    @Test
    void neitherAlterNorTheTableFunctionGetsAroundTheList() {
        sql.run("CREATE TABLE moved (n UInt8) ENGINE = Kafka(oauth, " + REST + ")");

        assertThat(List.of(
                        "ALTER TABLE moved MODIFY SETTING kafka_broker_list = '127.0.0.1:9'",
                        "ALTER TABLE moved MODIFY SETTING kafka_ssl_ca_location = 'ca.pem'",
                        "SELECT * FROM kafka('127.0.0.1:9', 't', 'CSV', 'n UInt8')"))
                .map(statement -> sql.post(statement).errorName())
                .containsOnly("ACCESS_DENIED");
    }

    @Test
    void theCaretKeepsItsPlaceAfterASecret() {
        assertThat(sql.post("SET password = 'a long hush', 1").text())
                .contains("(line 1, column 31):\nSET password = '[HIDDEN]', 1\n" + " ".repeat(27) + "^");
    }

    @Test
    void aCollectionOfTheConfigIsListedAndCannotBeChanged() {
        assertThat(sql.run("SELECT name, source, collection['kafka_broker_list'] FROM system.named_collections"))
                .isEqualTo(
                        "iam\tCONFIG\t[HIDDEN]\nkerberos\tCONFIG\t[HIDDEN]\nmutual\tCONFIG\t[HIDDEN]\noauth\tCONFIG\t[HIDDEN]");
        assertThat(sql.post("ALTER NAMED COLLECTION oauth SET kafka_broker_list = '127.0.0.1:9'")
                        .errorName())
                .isEqualTo("NAMED_COLLECTION_IS_IMMUTABLE");
        assertThat(sql.post("DROP NAMED COLLECTION oauth").errorName()).isEqualTo("NAMED_COLLECTION_IS_IMMUTABLE");
        assertThat(sql.post("CREATE NAMED COLLECTION oauth AS a = 1").errorName())
                .isEqualTo("NAMED_COLLECTION_ALREADY_EXISTS");
    }

    @Test
    void eachNodeOfAClusterKeepsItsOwnCollections(@TempDir Path nodes) throws IOException {
        try (TestCluster cluster = new TestCluster(nodes, "01/r1", "01/r2")) {
            Sql first = cluster.on("01/r1");
            first.run(
                    "CREATE NAMED COLLECTION c ON CLUSTER my_cluster AS kafka_broker_list = '127.0.0.1:1', kafka_sasl_password = 'hush'");
            first.run("CREATE TABLE q ON CLUSTER my_cluster (n UInt8) ENGINE = Kafka(c, " + REST + ")");
            first.run("ALTER NAMED COLLECTION c ON CLUSTER my_cluster SET kafka_num_consumers = 2");
            cluster.stop("01/r2");
            first.run("SYSTEM DROP REPLICA 'r2'");
            Sql third = cluster.start("01/r3");
            String stored = "SELECT count() FROM system.zookeeper WHERE path LIKE '%/collections'";

            assertThat(third.run("SELECT count() FROM system.kafka_consumers")).isEqualTo("2");
            assertThat(third.run(stored)).isEqualTo("2");
            assertThat(third.run("SELECT * FROM system.zookeeper")).doesNotContain("hush");

            first.run("DROP TABLE q ON CLUSTER my_cluster");
            first.run("DROP NAMED COLLECTION c ON CLUSTER my_cluster");
            assertThat(third.run(stored)).isEqualTo("0");
        }
    }
}
