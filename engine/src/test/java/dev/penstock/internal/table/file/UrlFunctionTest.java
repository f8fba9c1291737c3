package dev.penstock.internal.table.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.penstock.PenstockException;
import dev.penstock.internal.testing.TestEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class UrlFunctionTest {

    private final Map<String, byte[]> stored = new ConcurrentHashMap<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final AtomicLong sentInRanges = new AtomicLong();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private TestEngine engine;
    private HttpServer server;
    private HttpServer other;

    @BeforeAll
    void start(@TempDir Path directory) throws IOException {
        engine = new TestEngine(directory);
        server = serve();
        other = serve();
    }

    private HttpServer serve() throws IOException {
        HttpServer started = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        started.setExecutor(threads);
        started.createContext("/", this::answer);
        started.createContext("/moved", exchange -> {
            exchange.getResponseHeaders()
                    .add("Location", exchange.getRequestURI().getQuery());
            send(exchange, 302, new byte[0]);
        });
        started.createContext("/endless", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            for (byte[] rows = "1\n".repeat(10_000).getBytes(UTF_8); ; ) {
                exchange.getResponseBody().write(rows);
            }
        });
        started.createContext("/stalled", UrlFunctionTest::startAnswer);
        started.createContext("/short", exchange -> {
            startAnswer(exchange);
            throw new IOException("The connection breaks");
        });
        started.start();
        return started;
    }

    private static void startAnswer(HttpExchange exchange) throws IOException {
        exchange.sendResponseHeaders(200, 100);
        exchange.getResponseBody().write("1\n".getBytes(UTF_8));
        exchange.getResponseBody().flush();
    }

    /** Keeps what is sent to it. It has ranges only below /ranged. */
    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI() + " "
                + exchange.getRequestHeaders().getFirst("Authorization") + " "
                + exchange.getRequestHeaders().getFirst("X-Key"));
        String range = exchange.getRequestHeaders().getFirst("Range");
        if (path.startsWith("/ranged")) {
            exchange.getResponseHeaders().add("Accept-Ranges", "bytes");
        }
        if (!exchange.getRequestMethod().equals("GET")) {
            stored.put(path, exchange.getRequestBody().readAllBytes());
            send(exchange, 201, new byte[0]);
        } else if (range != null) {
            String[] ends = range.split("[=-]", -1);
            byte[] piece =
                    Arrays.copyOfRange(stored.get(path), Integer.parseInt(ends[1]), Integer.parseInt(ends[2]) + 1);
            sentInRanges.addAndGet(piece.length);
            send(exchange, 206, piece);
        } else {
            send(exchange, stored.containsKey(path) ? 200 : 404, stored.getOrDefault(path, new byte[0]));
        }
    }

    private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @AfterAll
    void stop() {
        engine.close();
        server.stop(0);
        other.stop(0);
        threads.shutdownNow();
    }

    @BeforeEach
    void reset() {
        requests.clear();
    }

    /** {@code $} stands for the server's host and port. */
    private String run(String statement) {
        return engine.run(
                statement.replace("$", "127.0.0.1:" + server.getAddress().getPort()));
    }

    @Test
    void rowsArePostedAndReadBack() {
        run(
                "INSERT INTO FUNCTION url('http://$/p{_partition_id}.jsonl.gz') PARTITION BY n % 2 SELECT number AS n FROM numbers(3)");

        assertThat(run("SELECT n, _path, _file FROM url('http://$/p{0..2}.jsonl.gz?x=*')"))
                .isEqualTo("0\t/p0.jsonl.gz\tp0.jsonl.gz\n2\t/p0.jsonl.gz\tp0.jsonl.gz\n1\t/p1.jsonl.gz\tp1.jsonl.gz");
        assertThat(requests).startsWith("POST /p0.jsonl.gz null null", "POST /p1.jsonl.gz null null");
        assertThatThrownBy(() -> run("SELECT * FROM url('http://$/p2.csv')")).hasMessageContaining("status 404");
    }

    @Test
    void aQueryFetchesOnlyItsColumnsOfParquet() {
        run(
                "INSERT INTO FUNCTION url('http://$/ranged.parquet') SELECT number % 7 AS n, rand64() AS a, rand64(1) AS b FROM numbers(300000)");
        stored.put("/whole.parquet", stored.get("/ranged.parquet"));

        assertThat(run("SELECT sum(n) FROM url('http://$/ranged.parquet')")).isEqualTo("899997");
        assertThat(sentInRanges.get()).isBetween(1L, stored.get("/ranged.parquet").length / 10L);
        assertThat(run("SELECT count(), sum(n), sum(a), sum(b) FROM url('http://$/ranged.parquet')"))
                .startsWith("300000\t899997")
                .isEqualTo(run("SELECT count(), sum(n), sum(a), sum(b) FROM url('http://$/whole.parquet')"));
        assertThat(
                        run(
                                "SELECT count(), sum(later) FROM url('http://$/ranged.parquet', Parquet, 'later UInt8, n UInt8')"))
                .isEqualTo("300000\t0");
    }

    @Test
    void secretsAreSentToTheirServerAlone() {
        stored.put("/a.csv", "1\n".getBytes(UTF_8));
        String query =
                "SELECT * FROM url('http://me:hunter2@$/%s', CSV, 'n UInt8', headers('X-Key' = 'hunter2')) SETTINGS max_http_get_redirects = %d";

        run(query.formatted("moved?/a.csv", 1));
        run(query.formatted("moved?http://127.0.0.1:" + other.getAddress().getPort() + "/a.csv", 1));

        assertThat(requests).containsExactly("GET /a.csv Basic bWU6aHVudGVyMg== hunter2", "GET /a.csv null null");
        assertThatThrownBy(() -> run(query.formatted("moved?/a.csv", 0)))
                .hasMessageContaining("max_http_get_redirects");
        for (String path :
                List.of("none?token=hunter2", "moved?file:/hunter2", "short?token=hunter2", "^?token=hunter2")) {
            assertThatThrownBy(() -> run(query.formatted(path, 1)))
                    .isInstanceOf(PenstockException.class)
                    .message()
                    .doesNotContain("hunter2");
        }
        assertThat(run("EXPLAIN SYNTAX " + query.formatted("a.csv", 1))).doesNotContain("hunter2");
        assertThat(run("SELECT (" + query.formatted("a.csv", 1) + ") FORMAT TSVWithNames"))
                .doesNotContain("hunter2");
        assertThat(run("SELECT 1 IN (" + query.formatted("a.csv", 1) + ") FORMAT TSVWithNames"))
                .doesNotContain("hunter2");
    }

    @Test
    void aNamedCollectionKeepsItsHeaderToItsUrl() {
        run("CREATE NAMED COLLECTION site AS url = 'http://$/put' NOT OVERRIDABLE, method = 'PUT', format = 'TSV',"
                + " headers.header.name = 'X-Key', headers.header.value = 'k'");

        run("INSERT INTO FUNCTION url(site, format = CSV) SELECT 'a'");

        assertThat(requests).containsExactly("PUT /put null k");
        assertThat(stored.get("/put")).asString().isEqualTo("\"a\"\n");
        assertThatThrownBy(() -> run("SELECT * FROM url(site, url = 'http://$/x')"))
                .hasMessageContaining("NOT OVERRIDABLE");
    }

    @Test
    void anAnswerOfAnyLengthEndsWithItsQuery() {
        assertThat(run("SELECT * FROM url('http://$/endless', CSV) LIMIT 1")).isEqualTo("1");
        for (String path : List.of("endless", "stalled")) {
            assertThatThrownBy(() -> run("SELECT count() FROM url('http://$/" + path
                            + "', CSV, 'n UInt8') SETTINGS max_execution_time = 0.1"))
                    .hasMessageContaining("max_execution_time");
        }
        assertThatThrownBy(() -> run("SELECT * FROM url('http://$/stalled', CSV) SETTINGS http_receive_timeout = 0.2"))
                .hasMessageContaining("did not answer");
        assertThatThrownBy(() -> run("SELECT * FROM url('http://$/short', CSV, 'n UInt8')"))
                .hasMessageContaining("Cannot read from");
    }
}
