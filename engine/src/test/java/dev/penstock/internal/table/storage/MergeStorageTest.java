package dev.penstock.internal.table.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergeStorageTest {
    @TempDir
    Path directory;

    @Test
    void filtersAndSamplesReachEachTableAndChangesAreRefused() {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE TABLE t1 (a UInt8) ENGINE = MergeTree ORDER BY a SAMPLE BY a",
                    "CREATE TABLE t2 AS t1",
                    "INSERT INTO t1 VALUES (1), (2)",
                    "INSERT INTO t2 VALUES (100), (200)",
                    "CREATE TABLE m ENGINE = Merge(default, '^t')");

            assertThat(engine.run("EXPLAIN SELECT a FROM m WHERE a = 100"))
                    .containsSubsequence("t1", "Parts: 0/1", "t2", "Parts: 1/1");
            assertThat(engine.run("EXPLAIN SELECT a FROM m WHERE _table = 't1'"))
                    .containsSubsequence("t1", "Parts: 1/1", "t2", "Parts: 0/1");
            assertThat(engine.run("SELECT sum(a) FROM m SAMPLE 1 / 2")).isEqualTo("103");
            for (String change : List.of(
                    "ALTER TABLE m DROP PARTITION ALL",
                    "CREATE MATERIALIZED VIEW v ENGINE = Memory POPULATE AS SELECT a FROM m")) {
                assertThatThrownBy(() -> engine.run(change)).hasMessageContaining("Merge table");
            }
        }
    }

    @Test
    void aViewThatWritesToAnotherDatabaseThroughABufferIsRestoredDetached() {
        Penstock.Options options = new Penstock.Options(1L << 28, Optional.of(directory.resolve("backups")));
        try (Penstock penstock = Penstock.open(directory.resolve("data"), options)) {
            Stream.of(
                            "CREATE DATABASE d",
                            "CREATE TABLE live (a UInt8) ENGINE = MergeTree ORDER BY a",
                            "CREATE TABLE d.source (a UInt8) ENGINE = MergeTree ORDER BY a",
                            "CREATE TABLE d.b ENGINE = Buffer(default, live, 1, 1, 1, 1, 1, 1, 1)",
                            "CREATE MATERIALIZED VIEW d.v TO d.b AS SELECT a FROM d.source",
                            "BACKUP DATABASE d TO File('d')",
                            "RESTORE DATABASE d AS e FROM File('d')",
                            "INSERT INTO e.source VALUES (1)")
                    .forEach(penstock::execute);

            assertThat(penstock.query("SELECT a FROM live")).isEmpty();
        }
    }

    @Test
    void aRestoreUnderAnotherNameReadsAndWritesItsOwnTables() {
        Penstock.Options options = new Penstock.Options(1L << 28, Optional.of(directory.resolve("backups")));
        try (Penstock penstock = Penstock.open(directory.resolve("data"), options)) {
            Stream.of(
                            "CREATE DATABASE d",
                            "CREATE TABLE d.t (a UInt8) ENGINE = MergeTree ORDER BY a",
                            "CREATE TABLE d.b ENGINE = Buffer(d, t, 1, 1, 1, 1, 1, 1, 1)",
                            "CREATE TABLE d.m ENGINE = Merge(d, '^t')",
                            "CREATE VIEW d.v AS SELECT a FROM merge('d', '^t')",
                            "CREATE MATERIALIZED VIEW d.r REFRESH AFTER 1 DAY APPEND ENGINE = Memory AS SELECT count() AS n FROM d.m, d.v",
                            "SYSTEM WAIT VIEW d.r",
                            "BACKUP DATABASE d TO File('d')",
                            "RESTORE DATABASE d AS e FROM File('d')",
                            "SYSTEM WAIT VIEW e.r",
                            "INSERT INTO e.b VALUES (1), (2)",
                            "SYSTEM REFRESH VIEW e.r",
                            "SYSTEM WAIT VIEW e.r")
                    .forEach(penstock::execute);

            assertThat(penstock.query("SELECT n FROM e.r ORDER BY n"))
                    .extracting(row -> row.getLong("n"))
                    .containsExactly(0L, 4L);
            assertThat(penstock.query("SELECT a FROM d.t")).isEmpty();
        }
    }
}
