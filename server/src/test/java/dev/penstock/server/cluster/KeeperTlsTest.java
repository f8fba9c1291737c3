package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.peer.ClusterSecret;
import dev.penstock.server.testing.Identity;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a real ZooKeeper that asks for a client's certificate. It is a process, since its keys are system properties. */
@Tag("slow")
class KeeperTlsTest {
    @TempDir
    Path directory;

    @Test
    void aNodeWorksOverTlsAndNamesWhatIsWrongWithIt() throws Exception {
        Identity identity = Identity.generate(directory, "keeper");
        Files.writeString(directory.resolve("ca.pem"), identity.certificate());
        Files.writeString(directory.resolve("identity.pem"), identity.key() + identity.certificate());
        List<Integer> ports =
                Stream.generate(Service::freePort).distinct().limit(2).toList();
        Files.writeString(directory.resolve("zoo.cfg"), """
                dataDir=%s/keeper
                secureClientPortAddress=127.0.0.1
                secureClientPort=%d
                clientPortAddress=127.0.0.1
                clientPort=%d
                serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
                ssl.keyStore.location=%1$s/identity.pem
                ssl.trustStore.location=%1$s/ca.pem
                admin.enableServer=false
                """.formatted(directory, ports.get(0), ports.get(1)));
        String secure = "127.0.0.1:" + ports.get(0);
        String files = "{ca: ca.pem, identity: identity.pem}";

        try (Service keeper = new Service(directory, QuorumPeerMain.class, "zoo.cfg")) {
            try (PenstockServer server = start(secure, files)) {
                Sql sql = new Sql(server.url());
                sql.run("CREATE TABLE t ON CLUSTER default (n UInt8) ENGINE = ReplicatedMergeTree ORDER BY n");
                sql.run("INSERT INTO t VALUES (7)");
                assertThat(sql.run("SELECT n FROM t")).as(keeper.log()).isEqualTo("7");
            }

            assertRefused(secure, "{identity: identity.pem}", "certification path");
            assertRefused("localhost:" + ports.get(0), files, "No name matching");
            assertRefused("127.0.0.1:" + ports.get(1), files, "secureClientPort");
            assertRefused(secure, "{ca: absent.pem}", "absent.pem");
            assertRefused(secure, "{ca: ca.pem, identity: ca.pem}", "private key");
        }
    }

    private PenstockServer start(String keeper, String tls) throws IOException {
        ServerConfig config = ConfigFile.read(Files.writeString(
                directory.resolve("penstock.yaml"),
                "http_port: 0\ndata_dir: node\nkeeper: %s\nkeeper_tls: %s\n".formatted(keeper, tls)));
        return PenstockServer.start(config.withCluster(config.cluster().with(new ClusterSecret(TestCluster.SECRET))));
    }

    private void assertRefused(String keeper, String tls, String cause) {
        assertThatThrownBy(() -> start(keeper, tls).close()).hasMessageContaining(cause);
    }
}
