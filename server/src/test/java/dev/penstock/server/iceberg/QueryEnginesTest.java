package dev.penstock.server.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.RateLimiter;
import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.InstalledClients;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Trino, Spark and PyIceberg read while two shards ingest one topic. {@code .ci/check-query-engines} installs them and runs this. */
@Tag("slow")
class QueryEnginesTest {
    private static final String VARIABLE = "PENSTOCK_QUERY_ENGINES";
    private static final String FIRST = "01/r1";
    private static final String SECOND = "02/r1";
    private static final int PARTITIONS = 4;
    private static final int ROUNDS = 3;
    private static final int FRESHNESS_SAMPLES = 20;

    @TempDir
    static Path directory;

    private static final Closer STARTED = Closer.create();
    private static TestCluster cluster;
    private static Sql penstock;
    private static Repl python;
    private static Map<String, Function<String, JsonNode>> engines;

    private final String database = Fixture.uniqueName();

    @BeforeAll
    static void start() throws IOException {
        InstalledClients.skipUnless(
                System.getenv(VARIABLE) != null, "Skipped: Trino and Spark are checked by .ci/check-query-engines");
        Path installed = Path.of(System.getenv(VARIABLE));
        cluster = new TestCluster(directory, FIRST, SECOND);
        STARTED.register(cluster::close);
        penstock = cluster.on(FIRST);
        Readers.createUser(penstock);

        Trino trino = new Trino(installed, penstock.url(), Files.createDirectory(directory.resolve("trino")));
        STARTED.register(trino::close);
        Repl spark = Readers.spark(installed, penstock.url(), Files.createDirectory(directory.resolve("spark")));
        STARTED.register(spark::close);
        python = Readers.pyIceberg(directory);
        STARTED.register(python::close);
        trino.awaitStart();
        spark.ask("SHOW NAMESPACES IN penstock");
        python.ask("(catalog := " + Readers.pyIcebergCatalog(penstock.url()) + ")");
        engines = new TreeMap<>(Map.of("Trino", trino::query, "Spark", spark::ask));
    }

    @AfterAll
    static void stop() throws IOException {
        STARTED.close();
    }

    @BeforeEach
    void createDatabase() {
        run("CREATE DATABASE $db ON CLUSTER my_cluster");
    }

    @AfterEach
    void dropDatabase() {
        run("DROP DATABASE $db ON CLUSTER my_cluster");
    }

    private String run(String statement) {
        return penstock.run(statement.replace("$db", database));
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeHasItsValues(TableDisk disk) {
        EveryType.create(penstock, database + ".types", disk.settings());

        engines.forEach((name, engine) ->
                EveryType.assertRows(engine.apply("SELECT * FROM penstock." + database + ".types ORDER BY c0")));
    }

    @Test
    void columnsFollowAndMetadataTablesAnswer() {
        run("CREATE TABLE $db.t (id UInt8, a String, b String) ENGINE = MergeTree ORDER BY id SETTINGS iceberg = 1");
        run("INSERT INTO $db.t VALUES (1, 'a', 'b')");
        assertAnswers("SELECT * FROM penstock.$db.t", "[[1,\"a\",\"b\"]]");

        run("ALTER TABLE $db.t DROP COLUMN a");
        run("ALTER TABLE $db.t RENAME COLUMN b TO a");
        run("ALTER TABLE $db.t ADD COLUMN b Nullable(String)");

        assertAnswers("SELECT id, a, b FROM penstock.$db.t", "[[1,\"b\",null]]");
        assertThat(engines.get("Trino").apply("SELECT record_count FROM penstock." + database + ".\"t$files\""))
                .isEqualTo(engines.get("Spark").apply("SELECT record_count FROM penstock." + database + ".t.files"))
                .hasToString("[[1]]");
    }

    @Test
    void aLoadedSnapshotOutlastsTheDeletesAndTheRestartOfAnotherShard() throws IOException {
        DroppedTables dropped = new DroppedTables(python, "catalog", cluster.on(SECOND));
        cluster.stop(SECOND);
        cluster.start(SECOND);

        dropped.assertStillReadable();
    }

    private void assertAnswers(String query, String rows) {
        engines.forEach((name, engine) -> assertThat(engine.apply(query.replace("$db", database)))
                .as(name)
                .hasToString(rows));
    }

    @ParameterizedTest
    @EnumSource
    void eachMessageIsReadOnceAndSoonWhileTwoShardsIngest(TableDisk disk) throws IOException {
        createPipeline(disk);
        AtomicBoolean producing = new AtomicBoolean(true);
        CompletableFuture<Void> producer =
                CompletableFuture.runAsync(() -> produceWhile(producing), work -> new Thread(work, "producer").start());
        try {
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> Stream.of(FIRST, SECOND)
                            .allMatch(node -> cluster.on(node)
                                    .run("SELECT count() > 0 FROM " + database + ".events")
                                    .equals("1")));
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> run("SELECT uniqExact(part) FROM cluster(my_cluster, $db.events)")
                            .equals(String.valueOf(PARTITIONS)));
            List<Long> counts = new ArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                for (String engine : engines.keySet()) {
                    counts.add(checkCountAndSums(engine));
                    System.out.printf(
                            "%s, %s: Penstock's count and sums, of %d rows%n",
                            disk, engine, counts.get(counts.size() - 1));
                }
            }
            assertThat(counts).isSorted();
            assertThat(counts.get(counts.size() - 1)).isGreaterThan(counts.get(0));
            checkFreshness(disk);
        } finally {
            producing.set(false);
            producer.join();
        }
    }

    private void createPipeline(TableDisk disk) throws IOException {
        Fixture.broker().createTopic(database, PARTITIONS);
        run("""
                CREATE TABLE $db.events ON CLUSTER my_cluster (id Int64, amount UInt64, part UInt8, position Int64)
                ENGINE = ReplicatedMergeTree ORDER BY id SETTINGS\s""" + disk.settings());
        run(
                "CREATE TABLE $db.queue ON CLUSTER my_cluster (id Int64, amount UInt64) ENGINE = Kafka('%s', '$db', '$db', 'CSV')"
                        .formatted(Fixture.broker().address()));
        run("""
                CREATE MATERIALIZED VIEW $db.feed ON CLUSTER my_cluster TO $db.events AS
                SELECT id, amount, _partition AS part, _offset AS position FROM $db.queue""");
    }

    /** About a thousand messages a second, whose amounts are above 2^63. */
    private void produceWhile(AtomicBoolean producing) {
        RateLimiter batches = RateLimiter.create(10);
        for (long first = 0; producing.get(); first += 100) {
            batches.acquire();
            produce(LongStream.range(first, first + 100));
        }
    }

    private void produce(LongStream ids) {
        try {
            Fixture.broker()
                    .produce(ids.mapToObj(id -> new ProducerRecord<byte[], byte[]>(
                                    database,
                                    Math.floorMod(id, PARTITIONS),
                                    null,
                                    (id + "," + Long.toUnsignedString(-1 - Math.abs(id))).getBytes(UTF_8)))
                            .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A snapshot holds each partition up to some offset, so Penstock can be asked for the same messages afterwards. */
    private long checkCountAndSums(String engine) {
        JsonNode partitions = engines.get(engine).apply("""
                SELECT part, max(position), count(*), count(DISTINCT position), sum(id), sum(amount)
                FROM penstock.%s.events GROUP BY part""".formatted(database));
        assertThat(partitions).hasSize(PARTITIONS);
        long count = 0;
        for (JsonNode partition : partitions) {
            long last = partition.get(1).asLong();
            assertThat(List.of(partition.get(2).asLong(), partition.get(3).asLong()))
                    .containsOnly(last + 1);
            String own = run("""
                    SELECT part, max(position), count(), uniqExact(position), sum(id), sum(toDecimal128(amount, 0))
                    FROM cluster(my_cluster, $db.events) WHERE part = %s AND position <= %s GROUP BY part""".formatted(partition.get(0), last));
            assertThat(partition).map(JsonNode::asText).as(engine).containsExactly(own.split("\t"));
            count += last + 1;
        }
        return count;
    }

    /** From before a message is sent until a new load has read its row. The first load, which warms Python up, does not count. */
    private void checkFreshness(TableDisk disk) {
        List<Long> millis = new ArrayList<>();
        for (int id = -1; millis.size() <= FRESHNESS_SAMPLES; id--) {
            Stopwatch stopwatch = Stopwatch.createStarted();
            produce(LongStream.of(id));
            python.ask("await_row(catalog, '%s.events', 'id = %s')".formatted(database, id));
            millis.add(stopwatch.elapsed().toMillis());
        }
        List<Long> sorted = millis.stream().skip(1).sorted().toList();
        long longest = sorted.get(FRESHNESS_SAMPLES - 1);
        System.out.printf(
                "%s: from produce to PyIceberg, median %d ms and longest %d ms of %d%n",
                disk, sorted.get(FRESHNESS_SAMPLES / 2), longest, FRESHNESS_SAMPLES);
        assertThat(longest).isLessThan(2000);
    }
}
