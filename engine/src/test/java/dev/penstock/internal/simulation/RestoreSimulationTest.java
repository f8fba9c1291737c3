package dev.penstock.internal.simulation;

import static dev.penstock.spi.ErrorCode.CANNOT_OPEN_FILE;
import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_STATUS_OF_INSERT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.command.backup.BackupCommands;
import dev.penstock.internal.command.backup.RestoredTableStartCheck;
import dev.penstock.internal.command.backup.files.BackupDestinations;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.GroupMember;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.consume.TableConsumer;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import dev.penstock.spi.s3.ObjectStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A backup is made at a random moment and restored, under a fault, on a second server that keeps trying to start it. The
 * original must have every message once when it leaves the group, and the copy must once it has taken over.
 */
@Tag("slow")
class RestoreSimulationTest {
    private static final int ORIGINAL = 0;
    private static final int COPY = 1;
    private static final List<Faults.Fault> FAULTS =
            List.of(Faults.Fault.NONE, Faults.Fault.POWER_CUT, Faults.Fault.FAILURE, Faults.Fault.LOST_REPLY);

    @TempDir
    static Path directories;

    private static PlanExecutor executor;

    private final SimulatedKafka kafka = new SimulatedKafka(new Faults());
    private final List<List<Object>> produced = new ArrayList<>();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private BackupCommands backups;

    @BeforeAll
    static void startExecutor() {
        executor = new PlanExecutor(directories, directories.resolve("spill"), 1L << 30);
    }

    @AfterAll
    static void stopExecutor() {
        executor.close();
    }

    static LongStream seeds() {
        return ExactlyOnceTest.seeds().limit(Long.getLong("simulation.seeds", 10));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theOriginalAndThenTheCopyHaveEveryMessageOnce(long seed) throws IOException {
        Random random = new Random(seed);
        backups = new BackupCommands(new BackupDestinations(
                Optional.of(Files.createTempDirectory(directories, "backups")),
                new LocalDurableFiles(),
                ObjectStores.NONE,
                directories));
        try (SimulatedNode original = machine();
                SimulatedNode copy = machine()) {
            run(
                    original,
                    "CREATE TABLE queue (n UInt8) ENGINE = Kafka('broker', 'a,b', 'group', 'CSV') SETTINGS kafka_max_block_size = 4");
            run(
                    original,
                    "CREATE TABLE target (topic String, part UInt64, position UInt64) ENGINE = MergeTree ORDER BY position");
            run(
                    original,
                    "CREATE MATERIALIZED VIEW load TO target AS SELECT _topic AS topic, _partition AS part, _offset AS position FROM queue");
            TableConsumer first = kafka.consumer(original.node(), original.table("queue"), ORIGINAL);
            produce(random);
            catchUp(first);
            work(first, random);
            run(original, "BACKUP DATABASE default TO File('b')");
            work(first, random);
            restore(copy, random);

            for (int attempt = random.nextInt(4); attempt >= 0; attempt--) {
                // Its topics show only while the group is not rebalancing.
                Set<String> topics = random.nextBoolean() ? Set.of() : Set.of("a", "b");
                kafka.setForeignMembers(List.of(new GroupMember("original", "elsewhere", topics)));
                assertThatThrownBy(() -> start(copy)).hasMessageContaining("stays stopped");
                work(first, random);
            }
            catchUp(first);
            assertThat(original.rows("SELECT * FROM target")).containsExactlyInAnyOrderElementsOf(produced);

            kafka.setForeignMembers(List.of(new GroupMember("unrelated", "elsewhere", Set.of("c"))));
            start(copy);
            kafka.rebalance(partition -> COPY, -1);
            TableConsumer second = kafka.consumer(copy.node(), copy.table("queue"), COPY);
            work(second, random);
            catchUp(second);
            assertThat(copy.rows("SELECT * FROM target")).containsExactlyInAnyOrderElementsOf(produced);
        }
    }

    private SimulatedNode machine() throws IOException {
        SimulatedNode machine = new SimulatedNode(
                Files.createTempDirectory(directories, "node"),
                new Faults(),
                Defect.NONE,
                new MemoryStore(Defect.NONE),
                executor,
                () -> now);
        boot(machine);
        return machine;
    }

    private static void boot(SimulatedNode machine) {
        machine.start(Host.Profile.lone(Map.of(), 0), NodeLiveness.ALONE, Peers.NONE);
    }

    /** A RESTORE that a fault has ended left all or nothing, and is then run again. */
    private void restore(SimulatedNode machine, Random random) {
        String statement = "RESTORE DATABASE default FROM File('b')";
        machine.faults().arm(FAULTS.get(random.nextInt(FAULTS.size())), random.nextInt(12));
        try {
            run(machine, statement);
        } catch (PenstockException e) {
            assertThat(e.errorCode())
                    .as(e.getMessage())
                    .isIn(CANNOT_WRITE_TO_FILE, CANNOT_OPEN_FILE, UNKNOWN_STATUS_OF_INSERT);
        } catch (Faults.PowerCut e) {
            // The restart below follows in any case.
        }
        machine.faults().arm(Faults.Fault.NONE, 0);
        machine.cutPower();
        boot(machine);
        if (machine.node().latest().catalog().tables().stream().allMatch(Table::isBuiltIn)) {
            run(machine, statement);
        }
    }

    private void start(SimulatedNode machine) {
        RestoredTableStartCheck.check(machine.node().kafka(machine.table("queue")), kafka);
        run(machine, "SYSTEM START queue");
    }

    private void run(SimulatedNode machine, String text) {
        Statement statement = Parser.statement(text).statement();
        QueryContext context = machine.node().context(machine.node().latest());
        if (statement instanceof Statement.DdlStatement defining) {
            DdlCommands.execute(defining, context);
        } else {
            backups.run(statement, context);
        }
    }

    private void work(TableConsumer consumer, Random random) {
        for (int action = random.nextInt(15); action > 0; action--) {
            if (random.nextBoolean()) {
                produce(random);
            } else {
                step(consumer);
            }
        }
    }

    private void produce(Random random) {
        PartitionId partition = SimulatedKafka.PARTITIONS.get(random.nextInt(SimulatedKafka.PARTITIONS.size()));
        produced.add(List.of(Bytes.of(partition.topic()), (long) partition.number(), kafka.produce(partition, "1")));
    }

    /** More steps than the messages of any seed need. */
    private void catchUp(TableConsumer consumer) {
        IntStream.range(0, 40).forEach(unused -> step(consumer));
    }

    private void step(TableConsumer consumer) {
        now = now.plusMillis(600);
        consumer.step();
    }
}
