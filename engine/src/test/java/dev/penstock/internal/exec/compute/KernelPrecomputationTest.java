package dev.penstock.internal.exec.compute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A view computes kernels over its block ahead of DuckDB, and must give what a query of the same rows gives. */
class KernelPrecomputationTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT JSONExtractString(raw, 'a') AS a, JSONExtractUInt(raw, 'n') + 1 AS n, JSONExtract(raw, 'f', 'Float32') AS f FROM t",
                "SELECT toDateTime(JSONExtractString(raw, 't')) AS t, toUInt8(JSONExtractString(JSONExtractRaw(raw, 'o'), 'k')) AS k FROM t WHERE JSONHas(raw, 't')",
                "SELECT toDateTime(JSONExtractString(maybe, 't')) AS t, toUInt8(JSONExtractString(maybe, 'l')) AS l, JSONExtractString(JSONExtractRaw(raw, 'o'), 'k') AS k FROM t WHERE maybe IS NULL OR maybe != ''",
                "SELECT JSONExtract(maybe, 'l', 'Nullable(Int8)') AS l, JSONExtractKeysAndValues(raw, 'String') AS m FROM t WHERE JSONHas(raw, 'a')",
                "SELECT arrayMap(x -> concat(x, JSONExtractString(raw, 'a')), JSONExtractArrayRaw(raw, 'l')) AS l FROM t",
                "SELECT JSONExtractString(raw, 'a') AS a, sum(JSONExtractFloat(raw, 'f')) AS f, e FROM t ARRAY JOIN JSONExtractKeys(raw) AS e GROUP BY a, e",
                "SELECT if(isValidJSON(raw), JSON_VALUE(raw, '$.a'), 'none') AS a, cityHash64(raw) IN (SELECT 1) AS b FROM t"
            })
    void aViewAgreesWithAQuery(String query, @TempDir Path directory) {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE TABLE t (raw String, maybe Nullable(String)) ENGINE = MergeTree ORDER BY tuple()",
                    "CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY tuple() AS " + query,
                    """
                    INSERT INTO t VALUES ('{"a":"é","n":7,"t":"2026-03-01 10:00:00","o":{"k":"4"},"f":0.1,"l":[1,"x"]}', '{"l":5,"t":"2001-02-03 04:05:06"}'), ('{"a":null}', NULL), ('\\xff{', ''), ('', '{"l":500,"\\u0074":1772323200}')""");

            assertThat(engine.run("SELECT * FROM v").lines())
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(
                            engine.run(query).lines().toList());
        }
    }
}
