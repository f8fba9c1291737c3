package dev.penstock.internal.command.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Temporary tables, functions and refreshable views: their bounds, and what a restart leaves of them. */
class SessionObjectsTest {
    @TempDir
    Path directory;

    @Test
    @Timeout(60)
    void aRestartKeepsFunctionsAndSchedulesButNoTemporaryTable() {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE FUNCTION twice AS x -> 2 * x",
                    "CREATE MATERIALIZED VIEW v REFRESH AFTER 1 DAY APPEND ENGINE = Memory AS SELECT twice(2) AS n",
                    "SYSTEM WAIT VIEW v",
                    "CREATE TEMPORARY TABLE t AS SELECT 1 AS n");
            String schedule = "SELECT last_success_time, next_refresh_time FROM system.view_refreshes";

            String before = engine.run(schedule);

            engine.restart();

            while (engine.run("EXISTS TEMPORARY TABLE t").equals("1")) {
                Threads.sleep(Duration.ofMillis(10));
            }
            assertThat(engine.run("SYSTEM WAIT VIEW v", "SELECT twice(n) FROM v"))
                    .isEqualTo("8");
            assertThat(engine.run(schedule)).isEqualTo(before);
        }
    }

    @Test
    @Timeout(60)
    void aCancelledRefreshFailsAndWaitsForItsNextTime() {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE MATERIALIZED VIEW v REFRESH AFTER 1 DAY ENGINE = Memory AS SELECT sum(sipHash64(number)) AS n FROM numbers(1000000000000)");
            while (!engine.run("SELECT status FROM system.view_refreshes").equals("Running")) {
                Threads.sleep(Duration.ofMillis(10));
            }

            engine.run("SYSTEM CANCEL VIEW v");

            assertThatThrownBy(() -> engine.run("SYSTEM WAIT VIEW v")).hasMessageContaining("cancelled");
            assertThat(engine.run("SELECT retry, next_refresh_time > now() FROM system.view_refreshes"))
                    .isEqualTo("0\t1");
        }
    }

    @Test
    void temporaryTablesAreBoundedAndListedOnlyToTheirSession() {
        try (TestEngine engine = new TestEngine(directory)) {
            for (int i = 0; i < 100; i++) {
                engine.run("CREATE TEMPORARY TABLE scratch" + i + " (n UInt8)");
            }

            assertThatThrownBy(() -> engine.run("CREATE TEMPORARY TABLE more (n UInt8)"))
                    .hasMessageContaining("100 temporary tables");
            String listed = "SELECT count() FROM system.tables WHERE name LIKE 'scratch%'";
            assertThat(engine.run(listed)).isEqualTo("100");
            engine.run("CREATE USER other IDENTIFIED BY 'a long password'", "GRANT SELECT, SHOW ON *.* TO other");
            assertThat(engine.signIn("other").run(listed)).isEqualTo("0");
            assertThat(engine.run("SHOW DATABASES")).isEqualTo("default\nsystem");
        }
    }

    @Test
    void functionsNeitherCaptureNamesNorExpandWithoutEnd() {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE FUNCTION shifted AS a -> arrayMap(x -> x + a, [1, 2])",
                    "CREATE VIEW v AS SELECT shifted(x) AS s FROM (SELECT 10 AS x)",
                    "CREATE FUNCTION ping AS x -> pong(x)",
                    "CREATE FUNCTION pong AS x -> ping(x)",
                    "CREATE FUNCTION f0 AS x -> x + x");
            for (int i = 1; i < 8; i++) {
                engine.run("CREATE FUNCTION f%d AS x -> f%2$d(f%2$d(x))".formatted(i, i - 1));
            }

            assertThat(engine.run("SELECT s FROM v")).isEqualTo("[11,12]");
            assertThatThrownBy(() -> engine.run("SELECT ping(1)")).hasMessageContaining("calls itself");
            assertThatThrownBy(() -> engine.run("SELECT f7(1)")).hasMessageContaining("With its functions expanded");
            assertThatThrownBy(() -> engine.run("CREATE FUNCTION sumIf AS x -> 1"))
                    .hasMessageContaining("built in");
        }
    }
}
