package dev.penstock.internal.table.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * FINAL gives the same rows whether or not it can spare some from collapsing. The parts of {@code plain} are not collapsed on
 * insert, so all their rows are collapsed by the query.
 */
@Tag("slow")
class FinalInputTest {
    private static final String ROWS =
            "SELECT intDiv(%1$s, 100000), nullIf(%1$s %% 100000, 7), (number + %2$d) %% 2, [1, 1, -1][1 + (number + %2$d) %% 3], %2$d - 1 FROM numbers(%3$d)";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ReplacingMergeTree(version)",
                "CollapsingMergeTree(sign)",
                "VersionedCollapsingMergeTree(sign, version)",
                "SummingMergeTree(amount)"
            })
    void sparingRowsChangesNoResult(String engine, @TempDir Path directory) {
        try (TestEngine node = new TestEngine(directory)) {
            for (String table : List.of("divided", "plain")) {
                node.run(
                        "CREATE TABLE %s (tenant UInt8, id Nullable(UInt32), version UInt8, sign Int8, amount Int32) ENGINE = %s ORDER BY (tenant, id) SETTINGS allow_nullable_key = 1"
                                .formatted(table, engine),
                        "SYSTEM STOP MERGES " + table);
            }
            insert(node, "number * 11 + 5", 2, 300);
            insert(node, "number", 0, 200_000);
            insert(node, "number + 500000", 3, 200_000);
            assertSame(node);
            assertThat(node.run("EXPLAIN SELECT * FROM divided FINAL"))
                    .contains("Union")
                    .doesNotContain("Join");

            insert(node, "number * 631 + 7", 4, 1_000);
            insert(node, "number * 1262 + 7", 1, 1_000);
            assertSame(node);
            assertThat(node.run("EXPLAIN SELECT * FROM divided FINAL")).contains("Join (anti)", "Join (semi)");
            assertThat(node.run("EXPLAIN SELECT * FROM plain FINAL")).doesNotContain("Union");
        }
    }

    private static void insert(TestEngine node, String key, int batch, int rows) {
        String select = ROWS.formatted("(" + key + ")", batch, rows);
        node.run("INSERT INTO divided " + select, "INSERT INTO plain SETTINGS optimize_on_insert = 0 " + select);
    }

    private static void assertSame(TestEngine node) {
        for (String filter : List.of("", "PREWHERE amount != 2 WHERE tenant > 0 AND version = 1")) {
            String query =
                    "SELECT count(), sum(amount), sum((tenant * 100000 + ifNull(id, 7)) * (amount + 2 * version + 5 * sign)) FROM %s FINAL "
                            + filter;
            assertThat(node.run(query.formatted("divided"))).isEqualTo(node.run(query.formatted("plain")));
        }
    }
}
