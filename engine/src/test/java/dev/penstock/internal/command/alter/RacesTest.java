package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.internal.testing.PlainDuckDb;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Statements run while inserts and merges never pause. */
@Timeout(120)
@Tag("slow")
class RacesTest {
    @TempDir
    Path directory;

    private final AtomicBoolean racing = new AtomicBoolean(true);
    private final Semaphore inserts = new Semaphore(0);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private TestEngine engine;

    @BeforeEach
    void createTable() {
        engine = new TestEngine(directory);
        engine.run("CREATE TABLE t (id UInt32, n UInt32, flag UInt8) ENGINE = ReplacingMergeTree ORDER BY id");
    }

    @AfterEach
    void close() {
        racing.set(false);
        threads.shutdown();
        engine.close();
    }

    @Test
    void noInsertFailsOrIsLostToColumnsAndMutations() throws Exception {
        int rounds = race(
                List.of(),
                List.of(
                        "ALTER TABLE t ADD COLUMN extra UInt64 DEFAULT n + 1",
                        "ALTER TABLE t UPDATE flag = flag + 1 WHERE id % 2 = 1",
                        "ALTER TABLE t RENAME COLUMN extra TO spare",
                        "DELETE FROM t WHERE spare != n + 1",
                        "ALTER TABLE t DROP COLUMN spare"));

        assertHolds(rounds);
        assertThat(engine.run("SELECT flag FROM t FINAL WHERE id = 1")).isEqualTo("3");
    }

    @Test
    void everyAcknowledgedInsertTakesTheNewType() throws Exception {
        assertHolds(race(
                List.of(ABORTED),
                List.of("ALTER TABLE t MODIFY COLUMN n String", "ALTER TABLE t MODIFY COLUMN n UInt64")));
    }

    @Test
    void everyAcknowledgedInsertTakesIcebergsLayoutAndTheNewDefault() throws Exception {
        assertHolds(race(
                List.of(ABORTED),
                List.of(
                        "ALTER TABLE t DROP COLUMN IF EXISTS extra, MODIFY SETTING iceberg = 0",
                        "ALTER TABLE t MODIFY SETTING iceberg = 1",
                        "ALTER TABLE t ADD COLUMN extra UInt8 DEFAULT 1")));

        // A mutation waits for the merges that are running, so the files then stay.
        engine.run("SYSTEM STOP MERGES t", "DELETE FROM t WHERE 0");
        String files = engine.run("SELECT groupArray(path) FROM system.parts WHERE table = 't' FORMAT TSVRaw");
        assertThat(PlainDuckDb.ask(
                        "SELECT string_agg(DISTINCT ids) FROM (SELECT coalesce(string_agg(field_id), '') AS ids FROM parquet_schema("
                                + files + ") GROUP BY file_name)"))
                .as("the field ids of each part")
                .isEqualTo("1,2,3,4");
    }

    @Test
    void partsThatLeaveAndComeBackAreKeptOnce() throws Exception {
        int rounds = race(
                List.of(), List.of("ALTER TABLE t DETACH PARTITION tuple()", "ALTER TABLE t ATTACH PARTITION tuple()"));

        assertThat(engine.run("SELECT count(), sum(id) FROM t WHERE id > 0"))
                .isEqualTo(rounds + "\t" + rounds * (rounds + 1) / 2);
    }

    /** Each insert adds a row, and replaces row 0. */
    private void assertHolds(int rounds) {
        engine.restart();
        assertThat(engine.run("SELECT count(), sum(n) FROM t WHERE id > 0"))
                .isEqualTo(rounds + "\t" + rounds * (rounds + 1) / 2);
        assertThat(engine.run("SELECT n FROM t FINAL WHERE id = 0")).isEqualTo(Integer.toString(rounds));
    }

    /** Returns how many inserts were acknowledged. One that fails in a tolerated way is sent again. */
    private int race(List<ErrorCode> tolerated, List<String> statements) throws Exception {
        Future<Integer> inserted = threads.submit(() -> insertAll(tolerated));
        Future<?> merged = threads.submit(() -> {
            while (racing.get()) {
                engine.run("OPTIMIZE TABLE t");
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        });
        for (int round = 0; round < 3; round++) {
            for (String statement : statements) {
                while (!inserts.tryAcquire(1, TimeUnit.SECONDS)) {
                    if (inserted.isDone()) {
                        throw new AssertionError("The inserts ended after " + inserted.get());
                    }
                }
                inserts.drainPermits();
                engine.run(statement);
            }
        }
        racing.set(false);
        merged.get();
        return inserted.get();
    }

    private int insertAll(List<ErrorCode> tolerated) {
        int count = 0;
        while (racing.get()) {
            try {
                engine.run("INSERT INTO t (id, n) VALUES (%d, '%1$d'), (0, '%1$d')".formatted(count + 1));
                count++;
                inserts.release();
            } catch (PenstockException e) {
                assertThat(e.errorCode()).isIn(tolerated);
            }
        }
        return count;
    }
}
