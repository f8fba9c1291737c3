package dev.penstock.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.penstock.server.PenstockServer;
import dev.penstock.server.config.ConfigFile;
import dev.penstock.server.config.ServerConfig;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The throttle on each port of a real server. {@link LoginThrottleTest} has its delays. */
@Tag("slow")
class RepeatedFailuresTest {
    private static final String CONFIG = """
            users:
              admin: {password_sha256_hex: %s}
              grafana: {password_sha256_hex: %1$s}
            trusted_proxies: [127.0.0.0/8]
            """.formatted(Hashing.sha256().hashString("right", StandardCharsets.UTF_8));

    @TempDir
    Path directory;

    private final List<Socket> sockets = new ArrayList<>();

    @AfterEach
    void hangUp() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Test
    void wrongPasswordsAndSignaturesWaitWhileEveryoneElseIsServed() throws IOException {
        AccessConfig access = ConfigFile.read(Files.writeString(directory.resolve("config.yaml"), CONFIG))
                .access();
        try (TestCluster cluster = new TestCluster(directory);
                PenstockServer server =
                        PenstockServer.start(cluster.config("1/a").withAccess(access))) {
            URI url = server.url();
            Sql admin = new Sql(url).with("user", "admin").with("password", "right");
            URI peers = URI.create(
                    admin.run(
                            "SELECT JSONExtractString(value, 'profile', 'peerUrl') FROM system.zookeeper WHERE path = '/penstock/hosts'"));
            Socket signedIn = connect(url);
            assertThat(ask(signedIn, query("admin", "right", "192.0.2.1"))).isEqualTo(200);

            // Together these are more requests than the server has threads.
            fillUp(url, query("admin", "wrong", "192.0.2.1"));
            fillUp(url, query("admin", "wrong", "192.0.2.2").replace("/?", "/metrics?"));
            fillUp(peers, "HEAD /settle HTTP/1.1\r\nHost: localhost\r\nPenstock-Signature: 1:00\r\n\r\n");

            assertThat(ask(signedIn, query("admin", "right", "192.0.2.1"))).isEqualTo(200);
            assertThat(ask(connect(url), query("grafana", "right", "192.0.2.1")))
                    .isEqualTo(200);
            assertThat(ask(connect(url), query("admin", "right", "192.0.2.3"))).isEqualTo(200);
        }
    }

    @Test
    void aDelayedRequestIsAnsweredWithItsBody() throws IOException {
        AccessConfig access = ConfigFile.read(Files.writeString(directory.resolve("config.yaml"), CONFIG))
                .access();
        try (PenstockServer server = PenstockServer.start(ServerConfig.defaults()
                .withHttpPort(0)
                .withDataDirectory(directory)
                .withAccess(access))) {
            Sql admin = new Sql(server.url()).with("user", "admin");
            for (int i = 0; i < LoginThrottle.FREE_FAILURES + 3; i++) {
                assertThat(admin.with("password", "wrong").post("SELECT 1").status())
                        .isEqualTo(403);
            }

            assertThat(admin.with("password", "right").run("SELECT currentUser()"))
                    .isEqualTo("admin");
        }
    }

    /** Repeats a request, each time on a new connection and without waiting, until one is turned away unchecked. */
    private void fillUp(URI url, String request) throws IOException {
        List<Socket> unanswered = new ArrayList<>();
        for (int sent = 0; sent < 2000; sent++) {
            unanswered.add(connect(url));
            unanswered.get(unanswered.size() - 1).getOutputStream().write(request.getBytes(UTF_8));
            for (Socket socket : List.copyOf(unanswered)) {
                if (socket.getInputStream().available() > 0) {
                    unanswered.remove(socket);
                    int status = status(socket);
                    if (status == 429) {
                        return;
                    }
                    assertThat(status).isEqualTo(403);
                }
            }
        }
        throw new AssertionError("Every attempt was answered");
    }

    private static String query(String user, String password, String source) {
        return "HEAD /?query=SELECT+1&user=%s&password=%s HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: %s\r\n\r\n"
                .formatted(user, password, source);
    }

    private Socket connect(URI url) throws IOException {
        Socket socket = new Socket(url.getHost(), url.getPort());
        sockets.add(socket);
        socket.setSoTimeout(60_000);
        return socket;
    }

    private static int ask(Socket socket, String request) throws IOException {
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return status(socket);
    }

    /** The answer to HEAD ends with its headers. */
    private static int status(Socket socket) throws IOException {
        List<String> head = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                .lines()
                .takeWhile(line -> !line.isEmpty())
                .toList();
        return Integer.parseInt(head.get(0).split(" ", -1)[1]);
    }
}
