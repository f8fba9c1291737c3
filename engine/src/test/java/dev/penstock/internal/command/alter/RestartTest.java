package dev.penstock.internal.command.alter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of change is whole after a restart, and leaves no file behind. */
@Tag("slow")
class RestartTest {
    private static final String STATE =
            "SELECT name, create_table_query FROM system.tables WHERE database = 'default' ORDER BY name";

    @TempDir
    Path directory;

    private TestEngine engine;

    @BeforeEach
    void createTable() {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE TABLE t (id UInt8, day Date, v String) ENGINE = MergeTree PARTITION BY toYear(day) ORDER BY id",
                "INSERT INTO t VALUES (1, '2001-01-01', '10'), (2, '2090-01-01', '20')",
                "INSERT INTO t VALUES (3, '2090-01-02', 'x')");
    }

    @AfterEach
    void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ALTER TABLE t ADD COLUMN n UInt8 DEFAULT id * 2; ALTER TABLE t RENAME COLUMN v TO w | concat(w, toString(n)) FROM t | 102 204 x6
            ALTER TABLE t DROP COLUMN v; ALTER TABLE t ADD COLUMN v UInt8 | v FROM t | 0 0 0
            DELETE FROM t WHERE v = 'x'; ALTER TABLE t MODIFY COLUMN v UInt16 | v + 1 FROM t | 11 21
            UPDATE t SET v = 'y' WHERE id > 1 | v FROM t | 10 y y
            ALTER TABLE t MODIFY TTL day + INTERVAL 1 DAY, ADD CONSTRAINT c CHECK id > 0, ADD INDEX i v TYPE set(9) | id FROM t | 2 3
            ALTER TABLE t DROP PARTITION 2090 | id FROM t | 1
            CREATE TABLE u AS t; ALTER TABLE t MOVE PARTITION 2090 TO TABLE u; EXCHANGE TABLES t AND u | id FROM t | 2 3
            CREATE DATABASE other; RENAME TABLE t TO other.u | id FROM other.u | 1 2 3
            TRUNCATE TABLE t; INSERT INTO t (id) VALUES (9) | id FROM t | 9
            CREATE OR REPLACE TABLE t ENGINE = Log AS SELECT id + 1 AS id FROM t | id FROM t | 2 3 4
            CREATE VIEW w COMMENT 'c' AS SELECT id FROM t WHERE id > 2 | id FROM w | 3
            CREATE MATERIALIZED VIEW m ORDER BY id POPULATE AS SELECT id FROM t; ALTER TABLE m MODIFY QUERY SELECT id * 2 AS id FROM t; INSERT INTO t (id) VALUES (4) | id FROM m | 1 2 3 8
            CREATE TABLE j ENGINE = Join(ANY, LEFT, id) AS SELECT 1 AS id, 'a' AS v; INSERT INTO j VALUES (1, 'b'), (2, 'c') | joinGet('j', 'v', id) FROM j | a c
            CREATE DICTIONARY d (id UInt64, v String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 't')) LAYOUT(FLAT()) LIFETIME(0) | dictGet('d', 'v', id + 1) FROM t WHERE id < 3 | 20 x
            """)
    void aChangeSurvives(String statements, String query, String expected) throws IOException {
        String definitions = engine.run((statements + ";" + STATE).split(";", -1));

        engine.restart();

        assertThat(engine.run(STATE)).isEqualTo(definitions);
        assertThat(engine.run("SELECT " + query + " ORDER BY id").replace('\n', ' '))
                .isEqualTo(expected);
        assertThat(PartFilesOnDisk.list(directory))
                .hasSize(Integer.parseInt(engine.run("SELECT count() FROM system.parts")));
    }

    @Test
    void aDetachedPartitionIsKeptAndFollowsLaterColumns() {
        engine.run("ALTER TABLE t DETACH PARTITION 2001", "ALTER TABLE t RENAME COLUMN v TO w");

        engine.restart();

        assertThat(engine.run("ALTER TABLE t ATTACH PARTITION 2001", "SELECT w FROM t WHERE id = 1"))
                .isEqualTo("10");
    }

    @Test
    void addingDroppingAndRenamingColumnsRewritesNothing() throws IOException {
        List<Path> files = PartFilesOnDisk.list(directory);

        engine.run(
                "ALTER TABLE t ADD COLUMN n UInt8, RENAME COLUMN v TO w",
                "ALTER TABLE t MODIFY COLUMN w LowCardinality(Nullable(String)), DROP COLUMN n");

        assertThat(PartFilesOnDisk.list(directory)).isEqualTo(files);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t ADD COLUMN n UInt8, MODIFY COLUMN v UInt8",
                "ALTER TABLE t UPDATE v = toString(toUInt8(v) + 1) WHERE 1",
                "CREATE OR REPLACE TABLE t ORDER BY v AS SELECT toUInt8(v) AS v FROM t",
                "CREATE MATERIALIZED VIEW m ORDER BY n POPULATE AS SELECT toUInt8(v) AS n FROM t"
            })
    void aStatementThatFailsOnTheLastPartChangesNothing(String statement) throws IOException {
        List<Path> files = PartFilesOnDisk.list(directory);
        String definitions = engine.run(STATE);

        assertThatThrownBy(() -> engine.run(statement)).isInstanceOf(DataException.class);

        assertThat(engine.run(STATE)).isEqualTo(definitions);
        assertThat(engine.run("SELECT v FROM t ORDER BY id")).isEqualTo("10\n20\nx");
        assertThat(PartFilesOnDisk.list(directory)).isEqualTo(files);
    }
}
