package dev.penstock.internal.exec.duckdb;

import static dev.penstock.spi.ErrorCode.LOGICAL_ERROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Terms;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB is invalidated for real, by a commit that it is told to fail and then to fail to undo. */
class EmbeddedDuckDbTest {
    private static final Plan PLAN =
            Plan.of(Plan.oneRow(), List.of(Terms.sql(IntegerType.INT64, "CAST(40 + 2 AS BIGINT)")));

    @TempDir
    Path directory;

    private final List<DuckDBConnection> opened = new ArrayList<>();
    private boolean opens = true;

    @Test
    void anInvalidatedDuckDbFailsOneStatementAndIsReplaced() {
        try (EmbeddedDuckDb database = database()) {
            for (int round = 0; round < 2; round++) {
                invalidate();

                assertThatThrownBy(() -> answer(database))
                        .isExactlyInstanceOf(PenstockException.class)
                        .hasMessageContaining("Run the statement again");
                assertThat(database.isAvailable()).isTrue();
                assertThat(answer(database)).isEqualTo(42L);
            }
        }
    }

    @Test
    void itIsUnavailableUntilItOpensAndRecoversWithNoStatement() {
        try (EmbeddedDuckDb database = database()) {
            invalidate();
            opens = false;

            assertThatThrownBy(database::maintain).hasMessage("No threads");
            assertThat(database.isAvailable()).isFalse();

            opens = true;
            database.maintain();
            assertThat(database.isAvailable()).isTrue();
            assertThat(answer(database)).isEqualTo(42L);
        }
    }

    private EmbeddedDuckDb database() {
        SpillDirectory spill = new SpillDirectory(directory, OptionalLong.empty());
        return new EmbeddedDuckDb(
                () -> {
                    if (!opens) {
                        throw new PenstockException(LOGICAL_ERROR, "No threads");
                    }
                    opened.add(EmbeddedDuckDb.connect());
                    assertThat(
                                    succeeds(
                                            "SET GLOBAL debug_force_commit_failure = true; SET GLOBAL debug_force_commit_revert_failure = true"))
                            .isTrue();
                    return new DuckDbInstance(opened.get(opened.size() - 1), List.of(directory), spill, 1L << 28);
                },
                spill);
    }

    private void invalidate() {
        assertThat(succeeds("CREATE TABLE t (n INTEGER)")).isFalse();
        assertThat(succeeds("SELECT 1")).isFalse();
    }

    private boolean succeeds(String sql) {
        try (Statement statement = opened.get(opened.size() - 1).createStatement()) {
            statement.execute(sql);
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    private static Object answer(EmbeddedDuckDb database) {
        try (ResultCursor cursor = database.begin(PLAN, QueryJob.BACKGROUND)) {
            return cursor.next(1).orElseThrow().column(0).get(0);
        }
    }
}
