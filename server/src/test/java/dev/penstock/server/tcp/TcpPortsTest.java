package dev.penstock.server.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.access.AccessConfig;
import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.config.TcpPorts;
import dev.penstock.server.testing.Identity;
import dev.penstock.server.testing.NativeClient;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PasswordHash;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalInt;
import javax.net.SocketFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class TcpPortsTest {
    private static final TcpTimeouts TIMEOUTS = new TcpTimeouts(Duration.ZERO, Duration.ZERO, Duration.ZERO);

    @TempDir
    Path directory;

    @Test
    void theDefaultsApplyOnlyBesideTheDefaultHttpPort() {
        OptionalInt off = OptionalInt.empty();

        assertThat(TcpPorts.NOT_GIVEN.orDefaults(8123, false))
                .isEqualTo(new TcpPorts(OptionalInt.of(9000), off, false));
        assertThat(TcpPorts.NOT_GIVEN.orDefaults(8123, true)).isEqualTo(new TcpPorts(off, OptionalInt.of(9440), false));
        assertThat(TcpPorts.NOT_GIVEN.orDefaults(8124, false)).isEqualTo(TcpPorts.NOT_GIVEN);
        assertThat(TcpPorts.NOT_GIVEN.withPlain("off").orDefaults(8123, false)).isEqualTo(new TcpPorts(off, off, true));
    }

    @Test
    void aTakenPortStopsTheStartOnlyIfItWasAskedFor() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            OptionalInt port = OptionalInt.of(taken.getLocalPort());

            assertThatThrownBy(() -> TcpInterface.bind(
                            new TcpPorts(port, OptionalInt.empty(), true), AccessConfig.LOCAL, TIMEOUTS))
                    .hasMessageContaining("choose another tcp_port");
            try (TcpInterface tcp =
                    TcpInterface.bind(new TcpPorts(port, OptionalInt.empty(), false), AccessConfig.LOCAL, TIMEOUTS)) {
                assertThat(tcp.address(false)).isEmpty();
            }
        }
    }

    @Test
    void aPortIsRefusedWithoutWhatProtectsIt() {
        assertThatThrownBy(() -> TcpInterface.bind(TcpPorts.NOT_GIVEN.withSecure("0"), AccessConfig.LOCAL, TIMEOUTS))
                .hasMessageContaining("tcp_port_secure needs a certificate");
        assertThatThrownBy(() -> TcpInterface.bind(
                        TcpPorts.NOT_GIVEN.withPlain("0"), AccessConfig.LOCAL.withListenHost("0.0.0.0"), TIMEOUTS))
                .hasMessageContaining("these users have no password");
    }

    @Test
    void theSecurePortHasTheCertificateAndTheUsersOfTheConfig() throws Exception {
        Identity identity = Identity.generate(directory, "server");
        Files.writeString(directory.resolve("own.pem"), identity.key() + identity.certificate());
        ServerConfig config = ConfigFile.read(
                Files.writeString(directory.resolve("config.yaml"), """
                http_port: 0
                tcp_port_secure: 0
                data_dir: data
                tls: {certificate: own.pem, key: own.pem, ca: own.pem}
                users:
                  reader: {password_hash: '%s', readonly: true}
                """.formatted(PasswordHash.create("right"))));
        SslContextFactory.Client tls = config.access().tls().forClient();
        tls.start();
        try (PenstockServer server = PenstockServer.start(config)) {
            HostAndPort address = server.tcpAddress(true).orElseThrow();
            SocketFactory sockets = tls.getSslContext().getSocketFactory();

            assertThat(server.tcpAddress(false)).isEmpty();
            try (NativeClient client = new NativeClient(sockets.createSocket(address.getHost(), address.getPort()))) {
                TcpConnectionTest.assertFails(
                        () -> client.signIn("", "reader", "wrong"), ErrorCode.AUTHENTICATION_FAILED);
            }
            try (NativeClient client = new NativeClient(sockets.createSocket(address.getHost(), address.getPort()))) {
                assertThat(client.signIn("", "reader", "right").run("SELECT currentUser()"))
                        .isEqualTo("reader");
                TcpConnectionTest.assertFails(() -> client.run("CREATE DATABASE d"), ErrorCode.READONLY);
            }
        }
    }

    @Test
    void aChangeOfRightsReachesAnOpenConnection() throws IOException {
        try (PenstockServer server = PenstockServer.start(ServerConfig.defaults()
                        .withHttpPort(0)
                        .withTcpPorts(TcpPorts.NOT_GIVEN.withPlain("0"))
                        .withDataDirectory(directory));
                NativeClient admin = NativeClient.connect(
                                server.tcpAddress(false).orElseThrow())
                        .signIn("", "", "");
                NativeClient analyst =
                        NativeClient.connect(server.tcpAddress(false).orElseThrow())) {
            admin.run("CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n");
            admin.run("CREATE USER analyst");
            analyst.signIn("", "analyst", "");
            TcpConnectionTest.assertFails(() -> analyst.run("SELECT count() FROM t"), ErrorCode.ACCESS_DENIED);

            admin.run("GRANT SELECT ON t TO analyst");
            assertThat(analyst.run("SELECT count() FROM t")).isEqualTo("0");
            TcpConnectionTest.assertFails(() -> analyst.beginInsert("INSERT INTO t VALUES"), ErrorCode.ACCESS_DENIED);

            admin.run("CREATE TABLE wide (n UInt8 DEFAULT source, source UInt8, covert UInt8) ENGINE = Null");
            admin.run("GRANT INSERT(n) ON wide TO analyst");
            try (NativeClient writer =
                    NativeClient.connect(server.tcpAddress(false).orElseThrow())) {
                assertThat(writer.signIn("", "analyst", "").describeInsert("INSERT INTO wide (n) VALUES"))
                        .contains("`n`", "`source`")
                        .doesNotContain("covert");
            }

            admin.run("DROP USER analyst");
            TcpConnectionTest.assertFails(() -> analyst.run("SELECT 1"), ErrorCode.ACCESS_DENIED);
        }
    }
}
