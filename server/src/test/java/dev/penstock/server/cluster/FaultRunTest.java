package dev.penstock.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Futures;
import dev.penstock.server.cli.Main;
import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Broker;
import dev.penstock.server.testing.Sql;
import dev.penstock.server.testing.TestCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.eclipse.jetty.util.IO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three servers, three ZooKeeper servers and a broker, each a real process, under load and under one fault after another.
 * It runs only when asked: {@code -Dfaults=7} has each kind once, and {@code -Dfaults.seed=S} changes the order.
 */
@EnabledIfSystemProperty(named = "faults", matches = "[0-9]+")
@Tag("slow")
class FaultRunTest {
    private enum Fault {
        KILL,
        FREEZE,
        WIPE,
        CUT_OFF,
        KEEPER_LEADER,
        KEEPER_QUORUM,
        BROKER
    }

    private static final int PARTITIONS = 6;
    private static final String TOPIC = "events";

    /** Longer than the sessions of Kafka and ZooKeeper, and than any call may take. */
    private static final Duration PAST_EVERY_TIMEOUT = Duration.ofSeconds(16);

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String COUNTS = "SELECT (SELECT count() FROM events), (SELECT sum(n) FROM copies)";

    private final Random random = new Random(Long.getLong("faults.seed", 1));
    private final AtomicBoolean loaded = new AtomicBoolean(true);
    private final List<ReplicaProcess> replicas = new ArrayList<>();
    private final Map<Fault, List<Long>> takeoverMillis = new TreeMap<>();
    private final Map<String, Long> refusedReadings = new ConcurrentHashMap<>();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @Test
    void eachMessageIsInEachTargetOfEachReplicaOnce() throws Exception {
        int kafkaPort = Service.freePort();
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Ensemble keeper = new Ensemble(directory);
                Service kafka = new Service(
                        directory.resolve("kafka"),
                        Main.class,
                        "sandbox",
                        "--kafka-port",
                        "" + kafkaPort,
                        "--keeper-port",
                        "0",
                        "--data-dir",
                        "data");
                Broker broker = new Broker("127.0.0.1:" + kafkaPort)) {
            keeper.awaitQuorum();
            for (String name : List.of("r1", "r2", "r3")) {
                replicas.add(new ReplicaProcess(directory.resolve(name), name, keeper.clientPorts()));
            }
            kafka.process().awaitOutput("(is ready)");
            broker.createTopic(TOPIC, PARTITIONS);
            replicas.forEach(ReplicaProcess::awaitReady);
            define(broker);
            Future<?> producer = threads.submit(() -> produce(broker));
            List<Future<Long>> readers = replicas.stream()
                    .map(replica -> threads.submit(() -> read(replica.sql())))
                    .toList();

            List<Fault> faults = plan(Integer.getInteger("faults"));
            for (Fault fault : faults) {
                awaitHealth();
                strike(fault, keeper, kafka);
                assertThat(readers.stream().filter(Future::isDone).map(Futures::getUnchecked))
                        .isEmpty();
            }
            awaitHealth();
            loaded.set(false);
            producer.get();
            long readings = readers.stream().mapToLong(Futures::getUnchecked).sum();
            long messages = checkReplicas(broker);
            assertThat(refusedReadings).doesNotContainKeys("NO_REPLICA_HAS_PART", "ABORTED");
            System.out.printf(
                    "%d faults %s, %d messages, %d readings, refused readings %s; milliseconds until a node's partitions flowed again: %s%n",
                    faults.size(),
                    faults.stream().collect(Collectors.groupingBy(fault -> fault, TreeMap::new, Collectors.counting())),
                    messages,
                    readings,
                    refusedReadings,
                    takeoverMillis);
        } finally {
            loaded.set(false);
            threads.shutdownNow();
            replicas.forEach(ReplicaProcess::close);
        }
    }

    private List<Fault> plan(int count) {
        List<Fault> faults = new ArrayList<>();
        IntStream.range(0, count).forEach(i -> faults.add(Fault.values()[i % Fault.values().length]));
        Collections.shuffle(faults, random);
        return faults;
    }

    private void define(Broker broker) {
        Sql sql = replicas.get(0).sql().with("allow_experimental_kafka_offsets_storage_in_keeper", "1");
        String origin = "SELECT _topic AS topic, _partition AS part, _offset AS position";
        String columns = "topic String, part UInt64, position UInt64";
        sql.run("CREATE TABLE events ON CLUSTER my_cluster (" + columns
                + ", seen DateTime64(3)) ENGINE = ReplicatedMergeTree ORDER BY position");
        sql.run("CREATE TABLE copies ON CLUSTER my_cluster (" + columns
                + ", n UInt8) ENGINE = ReplicatedMergeTree ORDER BY part");
        sql.run(("CREATE TABLE queue ON CLUSTER my_cluster (n UInt8) ENGINE = Kafka('%s', '%s', 'group', 'CSV')"
                        + " SETTINGS kafka_keeper_path = '/queue', kafka_replica_name = '{replica}', kafka_num_consumers = 2")
                .formatted(broker.address(), TOPIC));
        sql.run("SYSTEM STOP ON CLUSTER my_cluster queue");
        sql.run("CREATE MATERIALIZED VIEW to_events ON CLUSTER my_cluster TO events AS " + origin
                + ", now64() AS seen FROM queue");
        sql.run("CREATE MATERIALIZED VIEW to_copies ON CLUSTER my_cluster TO copies AS " + origin + ", n FROM queue");
        sql.run("SYSTEM START ON CLUSTER my_cluster queue");
    }

    private void strike(Fault fault, Ensemble keeper, Service kafka) throws IOException, InterruptedException {
        ReplicaProcess victim = replicas.get(random.nextInt(3));
        Sql witness = replicas.get((replicas.indexOf(victim) + 1) % 3).sql();
        Service service = victim.service();
        Thread.sleep(random.nextInt(500));
        System.out.println(
                Instant.now() + " " + fault + " " + service.directory().getFileName());
        switch (fault) {
            case KILL -> {
                service.process().kill();
                awaitTakeover(fault, witness, Duration.ZERO);
                service.start();
            }
            case FREEZE -> {
                service.process().signal("STOP");
                awaitTakeover(fault, witness, PAST_EVERY_TIMEOUT);
                service.process().signal("CONT");
            }
            case WIPE -> {
                service.process().kill();
                IO.delete(service.directory().resolve("data"));
                service.start();
            }
            case CUT_OFF -> {
                victim.cutOff();
                awaitTakeover(fault, witness, PAST_EVERY_TIMEOUT);
                victim.reconnect();
            }
            case KEEPER_LEADER -> restart(keeper.awaitQuorum().subList(0, 1), Duration.ofSeconds(2));
            case KEEPER_QUORUM -> restart(keeper.awaitQuorum().subList(0, 2), Duration.ofSeconds(10));
            case BROKER -> restart(List.of(kafka), Duration.ZERO);
        }
        keeper.awaitQuorum();
        kafka.process().awaitOutput("(is ready)");
        victim.awaitReady();
    }

    private static void restart(List<Service> services, Duration downtime) throws IOException, InterruptedException {
        for (Service service : services) {
            service.process().kill();
            Thread.sleep(downtime.toMillis() / services.size());
        }
        for (Service service : services) {
            service.start();
        }
    }

    private void awaitTakeover(Fault fault, Sql witness, Duration shortest) throws InterruptedException {
        Instant struck = Instant.now();
        // The victim may still commit a block that was on its way.
        String flowing = "SELECT uniqExact(part) FROM events WHERE seen > fromUnixTimestamp64Milli(%d)"
                .formatted(struck.toEpochMilli() + 1000);
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(250))
                .until(() -> witness.post(flowing).text().equals(PARTITIONS + "\n"));
        Duration taken = Duration.between(struck, Instant.now());
        takeoverMillis.computeIfAbsent(fault, unused -> new ArrayList<>()).add(taken.toMillis());
        Thread.sleep(Math.max(0, shortest.minus(taken).toMillis()));
    }

    /** Every node consumes, has its peers in reach, and has every part. Only then can the cluster lose a disk. */
    private void awaitHealth() {
        String healthy =
                "SELECT (SELECT count() FROM system.kafka_consumers_info WHERE state = 'running' AND lag < 2000) = 2"
                        + " AND (SELECT sum(is_degraded + is_readonly) FROM system.replicas) = 0";
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(250))
                .untilAsserted(() -> replicas.forEach(replica ->
                        assertThat(replica.sql().post(healthy).text()).isEqualTo("1\n")));
        for (String target : List.of("events", "copies")) {
            replicas.forEach(replica -> replica.sql().run("SYSTEM SYNC REPLICA " + target));
        }
    }

    private Void produce(Broker broker) throws InterruptedException {
        for (int batch = 0; loaded.get(); batch++) {
            try {
                broker.produce(TOPIC, batch % PARTITIONS, Collections.nCopies(200, "1"));
            } catch (IOException e) {
                System.out.println("A batch was not acknowledged: " + e.getMessage());
            }
            Thread.sleep(80);
        }
        return null;
    }

    /** Returns how many answers it checked. */
    private long read(Sql sql) throws InterruptedException {
        long readings = 0;
        for (long highest = 0; loaded.get(); Thread.sleep(200)) {
            try {
                Answer answer = sql.post(COUNTS);
                if (!answer.succeeded()) {
                    refusedReadings.merge(
                            answer.text().strip().replaceAll("(?s).*\\(([A-Z_]+)\\).*", "$1"), 1L, Long::sum);
                    continue;
                }
                List<Long> counts = Stream.of(answer.text().strip().split("\t", -1))
                        .map(Long::valueOf)
                        .toList();
                assertThat(counts).as("the targets move together").hasSize(2).containsOnly(counts.get(0));
                assertThat(counts.get(0)).as("no row goes away").isGreaterThanOrEqualTo(highest);
                highest = counts.get(0);
                readings++;
            } catch (UncheckedIOException serverIsDead) {
                // It is asked again.
            }
        }
        return readings;
    }

    /** A partition's offsets are all there, each once, exactly if they are as many and as different as its end says. */
    private long checkReplicas(Broker broker) throws Exception {
        List<String> expected = new ArrayList<>();
        long messages = 0;
        for (int number = 0; number < PARTITIONS; number++) {
            TopicPartition partition = new TopicPartition(TOPIC, number);
            long end = broker.admin()
                    .listOffsets(Map.of(partition, OffsetSpec.latest()))
                    .partitionResult(partition)
                    .get()
                    .offset();
            expected.add("%s\t%d\t%d\t%3$d\t%3$d".formatted(TOPIC, number, end));
            messages += end;
        }
        for (ReplicaProcess replica : replicas) {
            replica.sql().run("SYSTEM SYNC KAFKA queue");
            for (String target : List.of("events", "copies")) {
                assertThat(replica.sql()
                                .run("SELECT topic, part, count(), uniqExact(position), max(position) + 1 FROM "
                                        + target + " GROUP BY topic, part ORDER BY part")
                                .lines())
                        .containsExactlyElementsOf(expected);
            }
            assertThat(replica.service().log()).doesNotContain(TestCluster.SECRET);
        }
        return messages;
    }
}
