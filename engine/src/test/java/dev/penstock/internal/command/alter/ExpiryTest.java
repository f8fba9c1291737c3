package dev.penstock.internal.command.alter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.testing.TestEngine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ExpiryTest {
    @TempDir
    Path directory;

    @Test
    void theBackgroundFreesWhatHasExpiredAndTouchesNothingElse() throws Exception {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE TABLE t (p UInt8, at DateTime, seen DateTime DEFAULT '2090-01-01 00:00:00', note String DEFAULT 'gone' TTL seen) ORDER BY at PARTITION BY p TTL at",
                    "SYSTEM STOP TTL MERGES t",
                    "INSERT INTO t (p, at, note) VALUES (0, '2090-01-01 00:00:00', 'young'), (1, now() + 2, 'soon'), (2, 1, 'old'), (2, '2090-01-01 00:00:00', 'kept')",
                    "INSERT INTO t VALUES (3, '2090-01-01 00:00:00', 1, 'private'), (4, '2090-01-01 00:00:00', 1, 'gone')");
            List<Path> untouched = paths(engine, "partition IN ('0', '4')");
            List<Path> expiring = paths(engine, "partition IN ('1', '2', '3')");

            engine.restart();
            while (expiring.stream().anyMatch(Files::exists)) {
                Thread.sleep(50);
            }

            assertThat(engine.run("SELECT p, note FROM t ORDER BY p")).isEqualTo("0\tyoung\n2\tkept\n3\tgone\n4\tgone");
            assertThat(PartFilesOnDisk.list(directory)).hasSize(4).containsAll(untouched);
        }
    }

    @Test
    void onlyWholePartsGoWhereTheTableSaysSo() throws Exception {
        try (TestEngine engine = new TestEngine(directory)) {
            engine.run(
                    "CREATE TABLE t (p UInt8, at DateTime) ORDER BY at PARTITION BY p TTL at SETTINGS ttl_only_drop_parts = 1",
                    "INSERT INTO t VALUES (1, 1), (1, '2090-01-01 00:00:00')",
                    "INSERT INTO t VALUES (2, 1)");

            while (PartFilesOnDisk.list(directory).size() > 1) {
                Thread.sleep(50);
            }

            assertThat(engine.run("SELECT p, count() FROM t GROUP BY p")).isEqualTo("1\t2");
        }
    }

    private static List<Path> paths(TestEngine engine, String condition) {
        return engine.run("SELECT path FROM system.parts WHERE " + condition)
                .lines()
                .map(Path::of)
                .toList();
    }
}
