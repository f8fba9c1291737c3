package dev.penstock.internal.command.statement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.testing.TestEngine;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class PopulateTest {
    private static final int ROWS = 2000;
    private static final String VIEW =
            "CREATE MATERIALIZED VIEW late ENGINE = MergeTree ORDER BY id POPULATE AS SELECT id FROM ";
    private static final String SUMMARY = "SELECT count(), uniqExact(id) FROM ";

    @TempDir
    Path directory;

    private TestEngine engine;

    @BeforeEach
    void createTables() {
        engine = new TestEngine(directory);
        engine.run(
                "CREATE TABLE tree (id UInt32) ENGINE = MergeTree PARTITION BY id % 2 ORDER BY id SETTINGS non_replicated_deduplication_window = 10",
                "CREATE TABLE map (id UInt32) ENGINE = KeeperMap('/map') PRIMARY KEY id",
                "CREATE TABLE all_trees (id UInt64) ENGINE = Distributed(c, default, tree)",
                "CREATE TABLE all_maps (id UInt32) ENGINE = Distributed(c, default, map)",
                "CREATE TABLE entrance (id UInt32) ENGINE = Null",
                "CREATE MATERIALIZED VIEW feed TO tree AS SELECT id FROM entrance");
    }

    @AfterEach
    void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource({
        "tree, tree",
        "entrance, tree",
        "all_trees, tree",
        "all_trees, all_trees",
        "map, map",
        "all_maps, all_maps"
    })
    void aViewGetsTheRowsFromBeforeDuringAndAfterItsCreation(String written, String source) {
        engine.run("INSERT INTO " + written + " VALUES (0)");
        insertAround(written, "", VIEW + source);
        engine.run("INSERT INTO " + written + " VALUES (1000000)");

        assertThat(engine.run(SUMMARY + "late"))
                .isEqualTo((ROWS + 2) + "\t" + (ROWS + 2))
                .isEqualTo(engine.run(SUMMARY + source));
    }

    @Test
    void anInsertThatItsTableDropsAsARepeatDoesNotReachTheView() {
        insertAround("tree", ", insert_deduplication_token = 'a'");
        insertAround("tree", ", insert_deduplication_token = 'a'", VIEW + "tree");

        assertThat(engine.run(SUMMARY + "late")).isEqualTo(ROWS + "\t" + ROWS);
    }

    @Test
    void theViewMayReadAColumnThatIsNewerThanTheInsert() {
        insertAround(
                "tree",
                "",
                "ALTER TABLE tree ADD COLUMN twice UInt32 DEFAULT 2 * id",
                "CREATE MATERIALIZED VIEW late ENGINE = Memory POPULATE AS SELECT twice FROM tree");

        assertThat(engine.run("SELECT sum(twice) FROM late")).isEqualTo(Integer.toString(ROWS * (ROWS + 1)));
    }

    @Test
    void aViewThatReplacesAnotherDoesNotRepeatItsRows() {
        engine.run(
                "CREATE TABLE copy (id UInt32) ENGINE = Memory",
                "CREATE MATERIALIZED VIEW old TO copy AS SELECT id FROM tree");
        insertAround("tree", "", "DROP VIEW old", "CREATE MATERIALIZED VIEW new TO copy AS SELECT id FROM tree");

        assertThat(engine.run(SUMMARY + "copy")).isEqualTo(ROWS + "\t" + ROWS);
    }

    @Test
    void anInsertThatTheViewRefusesStoresNothing() {
        assertThatThrownBy(() -> insertAround("tree", "", VIEW + "tree WHERE NOT throwIf(id = 7)"))
                .hasMessageContaining("late");

        assertThat(engine.run(SUMMARY + "tree")).isEqualTo("0\t0");
        assertThat(directory.resolve("parts").toFile().listFiles())
                .allSatisfy(table -> assertThat(table).isEmptyDirectory());
    }

    /** Runs the statements when the INSERT has written most of its rows, and asks for more. It begins after its first MiB. */
    private void insertAround(String table, String settings, String... statements) {
        String rows = IntStream.rangeClosed(1, ROWS)
                .mapToObj(id -> "{\"id\":" + id + "}" + " ".repeat(1000) + "\n")
                .collect(Collectors.joining());
        String insert = "INSERT INTO " + table + " SETTINGS max_insert_block_size = 500" + settings
                + " FORMAT JSONEachRow\n" + rows;
        InputStream end = new ByteArrayInputStream(new byte[0]) {
            @Override
            public synchronized int read(byte[] bytes, int offset, int length) {
                engine.run(statements);
                return -1;
            }
        };
        engine.run(new SequenceInputStream(new ByteArrayInputStream(insert.getBytes(UTF_8)), end));
    }
}
