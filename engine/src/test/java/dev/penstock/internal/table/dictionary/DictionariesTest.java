package dev.penstock.internal.table.dictionary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DictionariesTest {
    private static final int USERS = 6;

    @TempDir
    Path directory;

    /** Each load draws another value. The second dictionary has no such query, and shows when the lifetime is over. */
    @Test
    void anUnchangedInvalidateQuerySparesTheLoad() {
        try (TestEngine engine = new TestEngine(directory)) {
            String create =
                    "CREATE DICTIONARY %s (k UInt64, v UInt64) PRIMARY KEY k LAYOUT(HASHED()) LIFETIME(1) SOURCE(CLICKHOUSE(QUERY 'SELECT 1 AS k, rand64() AS v' %s))";
            engine.run(
                    "CREATE TABLE t (n UInt8) ENGINE = Memory",
                    create.formatted("d", "INVALIDATE_QUERY 'SELECT count() FROM t'"),
                    create.formatted("clock", ""));
            String first = engine.run("SELECT v FROM d");
            String tick = engine.run("SELECT v FROM clock");

            await().until(() -> !engine.run("SELECT v FROM clock").equals(tick));
            assertThat(engine.run("SELECT v FROM d")).isEqualTo(first);

            engine.run("INSERT INTO t VALUES (1)");
            await().until(() -> !engine.run("SELECT v FROM d").equals(first));
        }
    }

    /** Each load draws another value, so users who agree had one load between them. */
    @Test
    void concurrentFirstUsesShareOneLoad() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(USERS);
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run("CREATE DICTIONARY d (k UInt64, v UInt64) PRIMARY KEY k LAYOUT(HASHED()) LIFETIME(0)"
                    + " SOURCE(CLICKHOUSE(QUERY 'SELECT 1 AS k, max(number) + rand64() AS v FROM numbers(30000000)'))");
            Callable<String> use = () -> engine.run("SELECT dictGet('d', 'v', 1)");

            Set<String> values = new HashSet<>();
            for (Future<String> value : threads.invokeAll(Collections.nCopies(USERS, use))) {
                values.add(value.get());
            }

            assertThat(values).hasSize(1);
            assertThat(engine.run("SYSTEM RELOAD DICTIONARY d", "SELECT v FROM d"))
                    .isNotIn(values);
        } finally {
            threads.shutdown();
        }
    }
}
