package dev.penstock.internal.parts.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.EngineOptions;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.s3.MemoryObjectStores;
import dev.penstock.spi.s3.StorageOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A copy of a data directory names the same objects as its original. */
@Tag("slow")
class CopiedDirectoryTest {
    private final MemoryObjectStores bucket = new MemoryObjectStores();

    @Test
    void aCopyThatSharesObjectsStartsOnlyOnTheOperatorsWord(@TempDir Path root) throws IOException {
        Path local = root.resolve("local");
        try (TestEngine engine = open(local)) {
            engine.run("CREATE TABLE here (n UInt8) ENGINE = MergeTree ORDER BY n", "INSERT INTO here VALUES (1)");
        }
        Path original = copy(local, root.resolve("original"));
        try (TestEngine engine = open(original)) {
            engine.run(
                    "CREATE TABLE there AS here ENGINE = MergeTree ORDER BY n"
                            + " SETTINGS disk = disk(type = s3, endpoint = 'http://s3.invalid/bucket/')",
                    "INSERT INTO there SELECT n FROM here");
        }
        Path copy = copy(original, root.resolve("copy"));

        for (int start = 0; start < 2; start++) {
            assertThatThrownBy(() -> open(copy))
                    .hasMessageContaining("is a copy")
                    .hasMessageContaining(copy.resolve("fingerprint").toString());
        }
        assertHasItsRow(Files.move(original, root.resolve("renamed")));
        Files.delete(copy.resolve("fingerprint"));
        assertHasItsRow(copy);
    }

    private void assertHasItsRow(Path directory) {
        try (TestEngine engine = open(directory)) {
            assertThat(engine.run("SELECT n FROM there")).isEqualTo("1");
        }
    }

    private TestEngine open(Path directory) {
        return new TestEngine(
                EngineOptions.lone(directory, 1L << 30).withStorage(new StorageOptions(bucket, Map.of(), Map.of())));
    }

    private static Path copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(each -> !each.endsWith("reserve")).toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
        return to;
    }
}
