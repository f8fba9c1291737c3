package dev.penstock.internal.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.command.cluster.DdlTaskSubmitter;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.StartDelay;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.simulation.SimulatedCluster.Replica;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A script creates two views ON CLUSTER over a topic with a backlog, and the nodes run it at their own speeds. */
class ClusterSetUpTest {
    private static final String SECOND_VIEW =
            "CREATE MATERIALIZED VIEW to_second ON CLUSTER c TO second AS SELECT n FROM queue";

    @TempDir
    Path directory;

    private final SimulatedKafka kafka = new SimulatedKafka(new Faults());
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private PlanExecutor executor;
    private SimulatedCluster cluster;
    private List<Replica> replicas;
    private List<TableConsumer> consumers;

    @BeforeEach
    void createTheFirstView() throws IOException {
        executor = new PlanExecutor(directory, directory.resolve("spill"), 1L << 30);
        cluster = new SimulatedCluster(
                directory, Defect.NONE, executor, () -> now, new Random(1), (frozen, takeOver) -> {});
        replicas = cluster.replicas();
        replicas.forEach(Replica::start);
        SimulatedKafka.PARTITIONS.forEach(partition -> kafka.produce(partition, "1"));
        kafka.rebalance(SimulatedKafka.PARTITIONS::indexOf, -1);
        List.of(
                        "CREATE TABLE queue ON CLUSTER c (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'CSV')",
                        "CREATE TABLE first ON CLUSTER c (n UInt8) ENGINE = MergeTree ORDER BY n",
                        "CREATE TABLE second ON CLUSTER c (n UInt8) ENGINE = MergeTree ORDER BY n",
                        "CREATE MATERIALIZED VIEW to_first ON CLUSTER c TO first AS SELECT n FROM queue")
                .forEach(this::submit);
        replicas.forEach(ClusterSetUpTest::runTasks);
        consumers = replicas.stream()
                .map(replica -> kafka.consumer(replica.node(), replica.table("queue"), replica.index()))
                .toList();
    }

    @AfterEach
    void stop() {
        cluster.close();
        executor.close();
    }

    /** A node that sleeps through the second statement has not even seen it when its own delay ends. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void bothViewsGetTheBacklogOnEveryNode(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        consume(2 + random.nextInt(3));
        submit(SECOND_VIEW);
        runTasks(replicas.get(0));
        for (Replica slow : replicas.subList(1, 3)) {
            if (random.nextBoolean()) {
                slow.node().committer().syncWithStore();
            }
            consume(random.nextInt(12));
            runTasks(slow);
        }
        consume(12);

        assertThat(rowCounts("first")).containsExactly(1L, 1L, 1L);
        assertThat(rowCounts("second")).containsExactly(1L, 1L, 1L);
    }

    @Test
    void syncEndsTheDelayOnTheNodesThatHaveAllTheViews() {
        submit(SECOND_VIEW);
        replicas.subList(0, 2).forEach(ClusterSetUpTest::runTasks);
        replicas.get(0).node().committer().syncWithStore();

        StartDelay.endEverywhere(
                replicas.get(0).table("queue").name(),
                replicas.get(0).node().context(replicas.get(0).node().latest()));
        replicas.forEach(replica -> replica.node().committer().syncWithStore());
        consume(3);

        assertThat(rowCounts("first")).containsExactly(1L, 1L, 0L);
        ConsumerStatus.PartitionStatus slow =
                consumers.get(2).status().partitions().get(0);
        assertThat(slow.state()).isEqualTo(ConsumerStatus.State.AWAITING_VIEWS);
        assertThat(slow.error()).contains("unchanged for 3 s", "SYSTEM START default.queue");
    }

    private void submit(String statement) {
        RunningNode node = replicas.get(0).node();
        node.committer().syncWithStore();
        new DdlTaskSubmitter(node.environment().context(node.latest(), Database.DEFAULT, QuerySettings.defaults()))
                .enter("c", statement.getBytes(UTF_8));
    }

    private static void runTasks(Replica replica) {
        replica.node().committer().syncWithStore();
        replica.node().taskRunner().runDue();
    }

    private void consume(int steps) {
        for (int step = 0; step < steps; step++) {
            now = now.plusMillis(600);
            consumers.forEach(TableConsumer::step);
        }
    }

    private List<Long> rowCounts(String table) {
        return replicas.stream().map(replica -> replica.rowCount(table)).toList();
    }
}
