package dev.penstock.internal.table.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.parts.parquet.LegacyPageRepair;
import dev.penstock.internal.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A data directory from a build before 0.1.0, whose parts DuckDB wrote, with the digest that this build gave. What 0.1.0
 * itself stored is in the server's UpgradeTest.
 */
@Tag("slow")
class ReleasedDataTest {
    private static final String DIGEST =
            "SELECT sum(n), sum(n * cityHash64(toString(tuple(* EXCEPT n)))) FROM (SELECT *, count() AS n FROM %s GROUP BY ALL)";
    private static final String RELEASED = "260000\t11691955876548460352";

    @Test
    void itsPartsAreReadAndMergedBesideNewOnes(@TempDir Path directory) throws IOException {
        unpack("/format-1.zip", directory);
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

    /** Version 0.1.0 wrote this part's columns n and l as deltas and then by dictionary, and a column was dropped since. */
    @Test
    @Timeout(120)
    void aPartThatDuckDbWouldMisreadIsRewritten(@TempDir Path directory) throws IOException {
        unpack("/misread-pages.zip", directory);
        assertThat(partFiles(directory)).singleElement().matches(LegacyPageRepair::isNeeded);
        try (TestEngine engine = new TestEngine(directory)) {
            while (engine.run("SELECT level FROM system.parts WHERE table = 't'")
                    .equals("0")) {
                Threads.sleep(Duration.ofMillis(50));
            }

            assertThat(LegacyPageRepair.isNeeded(
                            Path.of(engine.run("SELECT path FROM system.parts WHERE table = 't'"))))
                    .isFalse();
            assertThat(engine.run("""
        SELECT count(), countIf(n IS DISTINCT FROM if(k[1] < 65536, -k[1], nullIf(k[1] % 5, 0))), \
        countIf(l != if(k[1] < 65536, [-k[1]], arrayWithConstant(k[1] % 2, k[1] % 7))) FROM t""")).isEqualTo("80000\t0\t0");
        }
    }

    private static List<Path> partFiles(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory.resolve("parts"))) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    private static void unpack(String resource, Path directory) throws IOException {
        try (ZipInputStream archive = new ZipInputStream(ReleasedDataTest.class.getResourceAsStream(resource))) {
            for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(archive, file);
            }
        }
    }
}
