package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.access.TlsFiles;
import dev.penstock.server.config.ClusterConfig;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.peer.ClusterSecret;
import dev.penstock.server.peer.PeerClient;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A node joins the cluster that it belongs to, or refuses and deletes nothing. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class JoiningTest {
    private static final String R1 = "01/r1";

    @TempDir
    Path directory;

    @Test
    void aWrongRootNameOrSecretIsRefused() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1)) {
            cluster.on(R1).run("CREATE TABLE t ENGINE = ReplicatedMergeTree ORDER BY n AS SELECT 1 AS n");
            cluster.stop(R1);
            ServerConfig own = cluster.config(R1);
            ClusterConfig place = own.cluster();
            ClusterConfig elsewhere = place.with("keeper", cluster.keeper() + "/elsewhere");

            assertRefused(own.withCluster(elsewhere), "the store is empty");
            PenstockServer.start(cluster.config("01/other").withCluster(elsewhere))
                    .close();
            assertRefused(own.withCluster(elsewhere), "belongs to store");
            assertRefused(own.withCluster(place.with("replica", "r2")), "belongs to replica r1 of shard 01");
            assertRefused(own.withCluster(place.with("cluster", "other")), "belongs to cluster my_cluster");
            assertRefused(own.withCluster(place.with(new ClusterSecret("wrong"))), "PENSTOCK_CLUSTER_SECRET");
            assertRefused(own.withCluster(place.with(ClusterSecret.NONE)), "PENSTOCK_CLUSTER_SECRET");
            assertRefused(own.withCluster(ClusterConfig.NONE), "start it with --keeper");

            assertThat(cluster.partFiles(R1)).hasSize(1);
            assertThat(cluster.start(R1).run("SELECT n FROM t")).isEqualTo("1");
        }
    }

    @Test
    void aSecondProcessCannotTakeALiveReplicasName() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1)) {
            assertRefused(
                    cluster.config(R1).withDataDirectory(directory.resolve("second")), "already running as replica r1");
            cluster.on(R1).run("CREATE DATABASE still_mine");
        }
    }

    @Test
    void aPeerThatDoesNotKnowTheSecretGetsNoPart() throws IOException {
        try (TestCluster cluster = new TestCluster(directory, R1);
                PeerClient friend = new PeerClient(new ClusterSecret(TestCluster.SECRET), TlsFiles.NONE);
                PeerClient stranger = new PeerClient(new ClusterSecret("wrong"), TlsFiles.NONE)) {
            Sql node = cluster.on(R1);
            node.run("CREATE TABLE t ENGINE = ReplicatedMergeTree ORDER BY n AS SELECT 1 AS n");
            Host host = new ObjectMapper()
                    .readValue(
                            node.run("SELECT value FROM system.zookeeper WHERE path = '/penstock/hosts' FORMAT TSVRaw"),
                            Host.class);
            Path file = cluster.partFiles(R1).get(0);
            PartId part = new PartId(
                    UUID.fromString(file.getParent().getFileName().toString()),
                    UUID.fromString(file.getFileName().toString().replace(".parquet", "")));

            try (InputStream copy = friend.fetch(host, part)) {
                assertThat(copy).hasBinaryContent(Files.readAllBytes(file));
            }
            assertThatThrownBy(() -> stranger.fetch(host, part)).hasMessageContaining("not signed");
            assertThatThrownBy(() -> friend.send(host, part, new FileChecksum(Files.size(file), 0), file))
                    .hasMessageContaining("checksum");
            assertThat(node.run("SELECT n FROM t")).isEqualTo("1");
        }
    }

    @Test
    void aLoneNodeMovesIntoZooKeeperWithItsDataAndPositions() throws IOException {
        String topic = Fixture.uniqueName();
        Fixture.broker().createTopic(topic, 1);
        Fixture.broker().produce(topic, 0, List.of("1"));
        try (TestCluster cluster = new TestCluster(directory)) {
            ServerConfig config = cluster.config(R1);
            try (PenstockServer lone = PenstockServer.start(config.withCluster(ClusterConfig.NONE))) {
                Sql sql = new Sql(lone.url());
                sql.run("CREATE TABLE t (n UInt8) ENGINE = ReplicatedMergeTree('/{shard}/t', '{replica}') ORDER BY n");
                sql.run("CREATE TABLE q (n UInt8) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV')"
                        .formatted(Fixture.broker().address(), topic));
                sql.run("CREATE MATERIALIZED VIEW v TO t AS SELECT n FROM q");
                sql.run("SYSTEM SYNC KAFKA q");
            }
            assertRefused(config, "penstock migrate");
            assertThatThrownBy(() -> PenstockServer.migrate(
                            config.withCluster(config.cluster().with("shard", "02"))))
                    .hasMessageContaining("The path of default.t");
            PenstockServer.migrate(config);
            assertThatThrownBy(() -> PenstockServer.migrate(config)).hasMessageContaining("already moved");

            Fixture.broker().produce(topic, 0, List.of("2"));
            Sql first = cluster.start(R1);
            first.run("SYSTEM SYNC KAFKA q");
            assertThat(first.run("SELECT offset, rows_read FROM system.kafka_consumers_info"))
                    .isEqualTo("2\t2");
            assertThat(cluster.start("01/r2").run("SELECT n FROM t ORDER BY n")).isEqualTo("1\n2");
        }
    }

    private static void assertRefused(ServerConfig config, String cause) {
        assertThatThrownBy(() -> PenstockServer.start(config).close())
                .hasMessageContaining(cause)
                .hasMessageNotContaining(TestCluster.SECRET);
    }
}
