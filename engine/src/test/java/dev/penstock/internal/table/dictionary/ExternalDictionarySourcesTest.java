package dev.penstock.internal.table.dictionary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.penstock.PenstockException;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.FailureKind;
import dev.penstock.spi.User;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ExternalDictionarySourcesTest {
    private static final User READER = new User("reader", true);

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private volatile int status;
    private volatile String body = "";
    private Path directory;
    private TestEngine engine;
    private HttpServer server;

    @BeforeAll
    void start(@TempDir Path directory) throws IOException {
        this.directory = directory;
        engine = new TestEngine(directory.resolve("data"));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.add(exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().getFirst("Authorization") + " "
                    + exchange.getRequestHeaders().getFirst("X-Key"));
            byte[] answer = body.getBytes(UTF_8);
            exchange.getResponseHeaders().add("Location", url("/elsewhere"));
            exchange.sendResponseHeaders(status, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        server.start();
    }

    @BeforeEach
    void reset() {
        engine.run("DROP DICTIONARY IF EXISTS d");
        status = 200;
        body = "1,one";
        requests.clear();
    }

    @AfterAll
    void stop() {
        engine.close();
        server.stop(0);
    }

    @Test
    void aSourceThatFailsKeepsTheLastGoodCopy() {
        create(http("/a"), "LIFETIME(1)");
        assertThat(requests).isEmpty();
        assertThat(lookUp()).isEqualTo("one");

        body = "not a number,two";
        await().until(() -> shown("error_count > 0").equals("1"));
        assertThat(lookUp()).isEqualTo("one");
        assertThat(shown("status")).isEqualTo("LOADED");

        body = "1,two";
        await().until(() -> lookUp().equals("two"));
        assertThat(shown("last_exception")).isEmpty();
    }

    @Test
    void withoutACopyItIsAnOutage() {
        status = 302;
        create(http("/a"), "LIFETIME(0)");
        engine.run("CREATE VIEW planned AS SELECT dictGet('d', 'v', number) FROM numbers(3)");

        assertThatThrownBy(() -> engine.run("SELECT * FROM planned"))
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        error -> assertThat(error.kind()).isEqualTo(FailureKind.OUTAGE))
                .hasMessageContaining("status 302");
        assertThat(shown("status")).isEqualTo("FAILED");
        assertThat(requests).noneMatch(request -> request.contains("elsewhere"));
    }

    @Test
    void secretsAreSentAndKeptButNeverShown() {
        String source =
                "HTTP(URL '%s' FORMAT CSV CREDENTIALS(USER 'me' PASSWORD 'hunter2') HEADERS(HEADER(NAME 'X-Key' VALUE 'hunter2')))"
                        .formatted(url("/a?x=1&token=hunter2").replace("//", "//other:hunter2@"));
        create(source, "LIFETIME(0)");
        engine.restart();
        assertThat(lookUp()).isEqualTo("one");
        assertThat(requests).containsExactly("/a?x=1&token=hunter2 Basic bWU6aHVudGVyMg== hunter2");

        status = 500;
        assertThatThrownBy(() -> engine.run("SYSTEM RELOAD DICTIONARY d"))
                .hasMessageContaining("status 500")
                .hasMessageNotContaining("hunter2");
        for (String query :
                List.of("SHOW CREATE d", "SELECT * FROM system.tables", "SELECT * FROM system.dictionaries")) {
            assertThat(engine.run(query)).contains("127.0.0.1").doesNotContain("hunter2");
        }
        assertThat(SecretMasking.hideIn(source)).doesNotContain("hunter2");
        for (String broken : List.of(
                source.replace("FORMAT", "+"),
                source.replace("NAME", "+"),
                source.replace("X-Key", "Host"),
                source.replace("/a", "/ a"))) {
            assertThatThrownBy(() -> create(broken, "LIFETIME(0)"))
                    .isInstanceOf(PenstockException.class)
                    .hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void aReadOnlyUserReadsTheCopyButCausesNoLoad() {
        String query = "SELECT dictGet('d', 'v', 1)";
        create(http("/a"), "LIFETIME(0)");
        assertThatThrownBy(() -> engine.runAs(READER, query)).hasMessageContaining("read-only");
        assertThat(requests).isEmpty();

        create(http("/a"), "LIFETIME(0) SETTINGS(dictionary_lazy_load = 0)");
        await().until(() -> shown("status").equals("LOADED"));
        assertThat(engine.runAs(READER, query)).isEqualTo("one\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.csv", "./user_files/a.csv", "/var/lib/clickhouse/user_files/a.csv", "x/../a.csv"})
    void aFileIsReadWithTheDictionarysSettings(String path) throws IOException {
        Files.writeString(directory.resolve("data/user_files/a.csv"), "v;k\nuno;1\n");
        create("FILE(PATH '" + path + "' FORMAT 'CSVWithNames')", "LIFETIME(0) SETTINGS(format_csv_delimiter = ';')");
        assertThat(lookUp()).isEqualTo("uno");
    }

    @Test
    void noPathAndNoLinkLeadsOutsideUserFiles() throws IOException {
        Path outside = Files.writeString(directory.resolve("outside.csv"), "1,private");
        Files.createSymbolicLink(directory.resolve("data/user_files/link.csv"), outside);
        Files.createSymbolicLink(directory.resolve("data/user_files/up"), directory);
        for (String path : List.of(
                outside.toString(),
                "../../outside.csv",
                "user_files/../../outside.csv",
                "link.csv",
                "up/outside.csv")) {
            assertThatThrownBy(() -> {
                        create("FILE(PATH '" + path + "' FORMAT CSV)", "LIFETIME(0)");
                        lookUp();
                    })
                    .hasMessageContaining("lies outside user_files");
        }
    }

    @Test
    void aClickHouseSourceOnAnotherPortIsRefused() {
        assertThatThrownBy(() -> create(
                        "CLICKHOUSE(HOST '127.0.0.1' PORT "
                                + server.getAddress().getPort() + " TABLE 't')",
                        "LIFETIME(0)"))
                .hasMessageContaining("another server");
    }

    private void create(String source, String clauses) {
        engine.run("CREATE OR REPLACE DICTIONARY d (k UInt64, v String) PRIMARY KEY k SOURCE(" + source
                + ") LAYOUT(HASHED()) " + clauses);
    }

    private String http(String path) {
        return "HTTP(URL '" + url(path) + "' FORMAT CSV)";
    }

    private String url(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    private String lookUp() {
        return engine.run("SELECT dictGet('d', 'v', 1)");
    }

    private String shown(String column) {
        return engine.run("SELECT " + column + " FROM system.dictionaries WHERE name = 'd'");
    }
}
