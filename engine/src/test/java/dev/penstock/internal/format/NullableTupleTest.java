package dev.penstock.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A NULL tuple stays apart from a tuple of NULLs or of defaults, on its way through a format. */
class NullableTupleTest {
    private static TestEngine engine;

    @BeforeAll
    static void open(@TempDir Path directory) {
        engine = new TestEngine(directory);
        engine.run("""
                CREATE TABLE sent (id Int32, one Nullable(Tuple(a Nullable(Int32), b String)), \
                many Array(Nullable(Tuple(c Int32, d Array(Int32))))) ENGINE = Memory""", """
                INSERT INTO sent VALUES (1, NULL, []), (2, (NULL, ''), [NULL, (0, []), (5, [6])]), (3, (7, 'x'), [NULL])""");
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TSV",
                "TSKV",
                "CSV",
                "CSVWithNames",
                "Values",
                "JSONEachRow",
                "JSONCompactEachRow",
                "JSONStringsEachRow",
                "RowBinary",
                "RowBinaryWithNamesAndTypes",
                "Native",
                "MsgPack",
                "Avro",
                "Parquet",
                "Arrow"
            })
    void rowsComeBackAsTheyWereSent(String format) {
        engine.run("CREATE OR REPLACE TABLE received AS sent");
        byte[] data = engine.run(("SELECT * FROM sent FORMAT " + format).getBytes(UTF_8));

        engine.run(Bytes.concat(("INSERT INTO received FORMAT " + format + "\n").getBytes(UTF_8), data));

        assertThat(engine.run("SELECT * FROM received ORDER BY id"))
                .isEqualTo("1\t\\N\t[]\n2\t(NULL,'')\t[NULL,(0,[]),(5,[6])]\n3\t(7,'x')\t[NULL]");
    }
}
