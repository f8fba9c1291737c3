package dev.penstock.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A data directory of the first release, whose parts DuckDB wrote. The digest is the one that this release gave. */
class ReleasedDataTest {
    private static final String DIGEST =
            "SELECT sum(n), sum(n * cityHash64(toString(tuple(* EXCEPT n)))) FROM (SELECT *, count() AS n FROM %s GROUP BY ALL)";
    private static final String RELEASED = "260000\t11691955876548460352";

    @Test
    void itsPartsAreReadAndMergedBesideNewOnes(@TempDir Path directory) throws IOException {
        unpack(directory);
        try (TestEngine engine = new TestEngine(directory)) {
            assertThat(engine.run(DIGEST.formatted("t"))).isEqualTo(RELEASED);

            engine.run("INSERT INTO t SELECT * REPLACE (k + 1000 AS k) FROM t");
            for (int round = 0; round < 2; round++) {
                assertThat(engine.run(DIGEST.formatted("t WHERE k < 1000"))).isEqualTo(RELEASED);
                assertThat(engine.run(DIGEST.formatted(
                                "(SELECT * REPLACE (toUInt64(k - 1000) AS k) FROM (SELECT * FROM t WHERE k >= 1000))")))
                        .isEqualTo(RELEASED);
                engine.run("OPTIMIZE TABLE t");
            }
        }
    }

    private static void unpack(Path directory) throws IOException {
        try (ZipInputStream archive = new ZipInputStream(ReleasedDataTest.class.getResourceAsStream("/format-1.zip"))) {
            for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(archive, file);
            }
        }
    }
}
