package dev.penstock.server.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.command.cluster.StoreEncryptionMigration;
import dev.penstock.internal.meta.keeper.KeeperLiveness;
import dev.penstock.internal.meta.keeper.KeeperSession;
import dev.penstock.internal.meta.keeper.KeeperStore;
import dev.penstock.internal.meta.keeper.Znode;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.cli.Main;
import dev.penstock.server.config.ClusterConfig;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.peer.ClusterSecret;
import dev.penstock.server.testing.ChildProcess;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import dev.penstock.spi.keeper.KeeperAddress;
import dev.penstock.spi.keeper.KeeperSecret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What someone who can read ZooKeeper gets to see of the secrets that SQL gave, today and in the roots of {@link Released}. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class SealingTest {
    private static final String[] RELEASED_PASSWORDS = {"made-up-table", "made-up-registry", "made-up-collection"};
    private static final String TABLE =
            "CREATE TABLE q (n UInt8) ENGINE = Kafka('127.0.0.1:1', 't', 'g', 'CSV') SETTINGS kafka_sasl_password = 'made-up-new'";
    private static final ClusterSecret OLD = new ClusterSecret(TestCluster.SECRET);
    private static final ClusterSecret NEW = new ClusterSecret("the next one");

    @TempDir
    Path directory;

    @Test
    void newSecretsNeverReachZooKeeperInTheClear() throws IOException {
        try (TestCluster cluster = new TestCluster(directory)) {
            ServerConfig config = cluster.config("1/a");
            try (PenstockServer lone = PenstockServer.start(config.withCluster(ClusterConfig.NONE))) {
                new Sql(lone.url()).run(TABLE);
            }
            assertThatThrownBy(() -> PenstockServer.migrate(config.withCluster(
                            config.cluster().with(ClusterSecret.NONE).with("keeper", cluster.keeper() + "/open"))))
                    .hasMessageContaining("default.q holds a secret");
            PenstockServer.migrate(config);
            Sql first = cluster.start("1/a");
            Sql second = cluster.start("1/b");
            first.run("CREATE NAMED COLLECTION c ON CLUSTER my_cluster AS kafka_sasl_password = 'made-up-collection'");
            first.run("ALTER TABLE q MODIFY SETTING kafka_sasl_password = 'made-up-altered'");

            assertThat(second.run("SELECT name FROM system.named_collections")).isEqualTo("c");
            assertThat(stored(config)).contains("\"replica\":\"b\"").doesNotContain("made-up");
            assertThat(opened(config)).contains("made-up-collection", "made-up-altered");
            try (Stream<Path> files = Files.list(directory.resolve("keeper/version-2"))) {
                assertThat(files)
                        .isNotEmpty()
                        .allSatisfy(file -> assertThat(
                                        Files.readString(file, ISO_8859_1).contains("made-up"))
                                .isFalse());
            }
        }
    }

    @Test
    void theFirstStartSealsWhatTheReleaseLeftInTheClear() throws Exception {
        Released.unpack(directory, "keeper", "1-a", "1-b");
        try (TestCluster cluster = new TestCluster(directory)) {
            ServerConfig config = cluster.config("1/a");
            assertThat(stored(config)).contains(RELEASED_PASSWORDS).contains("made-up-dictionary");
            assertRefused(with(config, NEW), "PENSTOCK_CLUSTER_SECRET");

            // The nodes of an upgraded cluster start together.
            FutureTask<Sql> second = new FutureTask<>(() -> cluster.start("1/b"));
            new Thread(second).start();
            cluster.start("1/a").run("ALTER TABLE shop.items ON CLUSTER my_cluster MODIFY COMMENT 'sealed'");

            assertThat(second.get().run("SELECT comment FROM system.tables WHERE name = 'items'"))
                    .isEqualTo("sealed");
            assertThat(stored(config)).doesNotContain("made-up");
            assertThat(opened(config)).contains(RELEASED_PASSWORDS);
            // A later commit deletes each entry of the journal under this version.
            assertThat(second.get().run("SELECT max(version) FROM system.zookeeper WHERE path = '/penstock/log'"))
                    .isEqualTo("0");
        }
    }

    @Test
    void nothingIsSealedUnderANodeOfTheRelease() throws IOException {
        Released.unpack(directory, "keeper", "1-a");
        try (TestCluster cluster = new TestCluster(directory);
                KeeperSession released = session(cluster.config("1/b"))) {
            new KeeperLiveness(released).register("replica b of shard 1", "another machine");
            String before = stored(cluster.config("1/a"));

            assertRefused(cluster.config("1/a"), "Still running: replica b of shard 1");
            assertThat(stored(cluster.config("1/a"))).isEqualTo(before);
        }
    }

    @Test
    void aChangeOfSecretKeepsThePasswordsEvenIfItIsCutShort() throws IOException {
        Released.unpack(directory, "keeper", "1-a");
        try (TestCluster cluster = new TestCluster(directory)) {
            ServerConfig old = cluster.config("1/a");
            ServerConfig fresh = with(old, NEW);
            PenstockServer.start(old).close();
            for (ClusterSecret wrong : List.of(ClusterSecret.NONE, new ClusterSecret("wrong"))) {
                assertThatThrownBy(() -> fresh.cluster().changeSecretFrom(wrong))
                        .hasMessageContaining("Give the present one");
            }

            // An entry that cannot be opened stops the change after the tables, and before the journal.
            try (MetaStore store = new KeeperStore(session(old))) {
                store.commit(List.of(new StoreOperation.Put("/log/0", StoreOperation.ABSENT, "sealed:")));
                assertThatThrownBy(() -> fresh.cluster().changeSecretFrom(OLD)).hasMessageContaining("does not open");
                store.commit(List.of(new StoreOperation.Delete("/log/0", 0)));
            }
            assertRefused(old, "penstock change-secret");
            assertRefused(fresh, "PENSTOCK_CLUSTER_SECRET");
            try (ChildProcess command = ChildProcess.start(
                    directory,
                    Map.of(ClusterSecret.OLD_VARIABLE, TestCluster.SECRET, ClusterSecret.VARIABLE, "the next one"),
                    Main.class,
                    "change-secret",
                    "--keeper",
                    cluster.keeper())) {
                assertThat(command.awaitExit()).as(command.errors()).isZero();
            }

            assertRefused(old, "ZooKeeper does not let this node use");
            assertThat(opened(fresh)).contains(RELEASED_PASSWORDS);
            try (PenstockServer server = PenstockServer.start(fresh)) {
                Sql sql = new Sql(server.url());
                sql.run("ALTER TABLE shop.items MODIFY COMMENT 'changed'");
                assertThat(sql.run("SELECT sum(v) FROM shop.map")).isEqualTo("3");
            }
            assertThat(stored(fresh)).doesNotContain("made-up");
        }
    }

    @Test
    void aClusterWithoutASecretTakesNoNewPasswordUntilItHasOne() throws IOException {
        Released.unpack(directory, "keeper", "open");
        try (TestCluster cluster = new TestCluster(directory)) {
            ServerConfig open = cluster.config("01/r1")
                    .withDataDirectory(directory.resolve("open"))
                    .withMacros(Map.of("brokers", "127.0.0.1:1"));
            open = open.withCluster(
                    open.cluster().with("keeper", cluster.keeper() + "/open").with(ClusterSecret.NONE));
            ServerConfig guarded = with(open, NEW);
            List<String> statements = List.of(
                    TABLE,
                    "CREATE TABLE r (n UInt8) ENGINE = Kafka(cloud, kafka_topic_list = 't', kafka_group_name = 'g', kafka_format = 'CSV', kafka_ssl_key_password = 'made-up-new')",
                    "CREATE VIEW v AS SELECT 1 SETTINGS format_avro_schema_registry_url = 'http://me:made-up-new@127.0.0.1:1'",
                    "ALTER TABLE shop.secured MODIFY SETTING kafka_sasl_password = 'made-up-new'",
                    "ALTER NAMED COLLECTION cloud ON CLUSTER my_cluster SET kafka_sasl_password = 'made-up-new'",
                    "CREATE DICTIONARY d ON CLUSTER my_cluster (k UInt64, name String) PRIMARY KEY k SOURCE(CLICKHOUSE(DB 'shop' TABLE 'items' PASSWORD 'made-up-new')) LAYOUT(HASHED()) LIFETIME(0)");
            assertRefused(guarded, "was made without PENSTOCK_CLUSTER_SECRET");
            try (PenstockServer server = PenstockServer.start(open)) {
                Sql sql = new Sql(server.url());
                assertThat(statements)
                        .allSatisfy(statement ->
                                assertThat(sql.post(statement).text()).contains("penstock change-secret"));
                sql.run("ALTER TABLE shop.secured MODIFY SETTING kafka_num_consumers = 1, kafka_ssl_key_password = ''");
                sql.run("CREATE TABLE logins (password String DEFAULT 'x') ENGINE = MergeTree ORDER BY password");
            }
            assertThat(stored(open)).doesNotContain("made-up-new");

            guarded.cluster().changeSecretFrom(ClusterSecret.NONE);

            assertRefused(open, "PENSTOCK_CLUSTER_SECRET");
            assertThat(opened(guarded)).contains(RELEASED_PASSWORDS);
            try (PenstockServer server = PenstockServer.start(guarded)) {
                statements.forEach(new Sql(server.url())::run);
            }
            assertThat(stored(guarded)).doesNotContain("made-up");
        }
    }

    private static ServerConfig with(ServerConfig config, ClusterSecret secret) {
        return config.withCluster(config.cluster().with(secret));
    }

    private static KeeperSession session(ServerConfig config) {
        return KeeperSession.open(
                KeeperAddress.parse(config.cluster().values().get("keeper")),
                config.cluster().secret().forKeeper().map(KeeperSecret::password));
    }

    /** The values of all znodes, with those that are only compressed unpacked. */
    private static String stored(ServerConfig config) throws IOException {
        StringBuilder all = new StringBuilder();
        try (KeeperSession session = session(config)) {
            for (Znode znode : Znode.all(session)) {
                all.append(
                        znode.value().startsWith("H4sI")
                                ? new String(
                                        new GZIPInputStream(new ByteArrayInputStream(
                                                        Base64.getDecoder().decode(znode.value())))
                                                .readAllBytes(),
                                        UTF_8)
                                : znode.value());
            }
        }
        return all.toString();
    }

    /** The tables and the collections, as a node reads them. */
    private static String opened(ServerConfig config) {
        try (MetaStore store = StoreEncryptionMigration.open(
                session(config), config.cluster().secret().forKeeper())) {
            return Stream.of("/tables", "/collections")
                    .flatMap(root -> store.list(root).stream())
                    .map(StoreEntry::value)
                    .collect(joining());
        }
    }

    private static void assertRefused(ServerConfig config, String cause) {
        assertThatThrownBy(() -> PenstockServer.start(config).close()).hasMessageContaining(cause);
    }
}
