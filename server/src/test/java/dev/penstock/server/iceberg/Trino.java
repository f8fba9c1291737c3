package dev.penstock.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.penstock.sandbox.S3Sandbox;
import dev.penstock.server.testing.Lake;
import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A Trino server on loopback, with the catalog {@code penstock} as the manual gives it. It ends with this JVM at the latest. */
final class Trino implements AutoCloseable {
    /** The shell kills the server once its own input ends. */
    private static final String WATCHDOG = "\"$@\" & read line; kill -9 $!; wait";

    private final Process shell;
    private final Path log;
    private final URI url;

    Trino(Path installed, URI server, Path directory) throws IOException {
        Path home = installed.resolve("trino/opt/trino-server");
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            url = URI.create("http://127.0.0.1:" + free.getLocalPort());
        }
        Files.createSymbolicLink(
                Files.createDirectories(directory.resolve("plugin")).resolve("iceberg"),
                home.resolve("plugin/iceberg"));
        Files.writeString(directory.resolve("config.properties"), """
                node.environment=test
                node.bind-ip=127.0.0.1
                node.internal-address=127.0.0.1
                http-server.http.port=%s
                discovery.uri=%s
                """.formatted(url.getPort(), url));
        Files.writeString(
                Files.createDirectories(directory.resolve("etc/catalog")).resolve("penstock.properties"), """
                connector.name=iceberg
                iceberg.catalog.type=rest
                iceberg.rest-catalog.uri=%s/iceberg
                iceberg.rest-catalog.security=OAUTH2
                iceberg.rest-catalog.oauth2.credential=%s:%s
                fs.native-s3.enabled=true
                s3.endpoint=%s
                s3.path-style-access=true
                s3.region=%s
                s3.aws-access-key=%s
                s3.aws-secret-key=%s
                """.formatted(
                                server,
                                Readers.USER,
                                Readers.PASSWORD,
                                Lake.s3().url(),
                                Readers.REGION,
                                S3Sandbox.ACCESS_KEY,
                                S3Sandbox.SECRET_KEY));
        log = directory.resolve("trino.log");
        ProcessBuilder builder = new ProcessBuilder(
                "sh",
                "-c",
                WATCHDOG,
                "sh",
                installed.resolve("trino/bin/java").toString(),
                "-Xmx2g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseG1GC",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + directory,
                "-Dconfig=config.properties",
                "-cp",
                home.resolve("lib") + "/*",
                "io.trino.server.TrinoServer");
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        shell = builder.directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    void awaitStart() throws IOException {
        await().atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> Files.readString(log).contains("SERVER STARTED")
                        || shell.children().findAny().isEmpty());
        assertThat(Files.readString(log)).contains("SERVER STARTED");
    }

    /** The rows. It fails the test on an error. */
    JsonNode query(String statement) {
        ArrayNode rows = Repl.JSON.createArrayNode();
        JsonNode page = send(HttpRequest.newBuilder(url.resolve("/v1/statement"))
                .POST(HttpRequest.BodyPublishers.ofString(statement)));
        while (true) {
            assertThat(page.get("error")).as(statement).isNull();
            page.path("data").forEach(rows::add);
            if (!page.has("nextUri")) {
                return rows;
            }
            page = send(HttpRequest.newBuilder(URI.create(page.get("nextUri").asText())));
        }
    }

    private static JsonNode send(HttpRequest.Builder request) {
        return Repl.parse(Sql.send(request.header("X-Trino-User", "test")
                        .header("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME"))
                .text());
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        shell.onExit().join();
    }
}
