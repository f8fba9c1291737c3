package dev.penstock.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.testing.TestEngine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A start either finds everything, or refuses and deletes nothing. */
class DataDirectoryTest {
    @TempDir
    Path directory;

    @TempDir
    Path elsewhere;

    private Path store;

    @BeforeEach
    void storeTwoParts() throws IOException {
        store = directory.resolve("store.sqlite");
        run(directory, "CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n", "INSERT INTO t VALUES (1)");
        Files.copy(store, elsewhere.resolve("older.sqlite"));
        run(directory, "INSERT INTO t VALUES (2)");
    }

    @Test
    void aSecondEngineIsRefused() {
        try (TestEngine first = new TestEngine(directory)) {
            assertRefused("Another Penstock is using");
        }
    }

    @Test
    void anOlderStoreIsRefused() throws IOException {
        Files.copy(elsewhere.resolve("older.sqlite"), store, StandardCopyOption.REPLACE_EXISTING);

        assertRefused("but the store ends at commit");
    }

    @Test
    void anEmptyStoreIsRefused() throws IOException {
        Files.delete(store);

        assertRefused("the store is empty");
    }

    @Test
    void anotherDirectorysStoreIsRefused() throws IOException {
        run(elsewhere.resolve("other"), "SELECT 1");
        Files.copy(elsewhere.resolve("other/store.sqlite"), store, StandardCopyOption.REPLACE_EXISTING);

        assertRefused("belongs to store");
    }

    @Test
    void partsWithoutTheirIdentityAreRefused() throws IOException {
        Files.delete(store);
        Files.delete(directory.resolve("identity"));

        assertRefused("holds parts");
    }

    @Test
    void aNewerFormatIsRefused() throws IOException {
        Path identity = directory.resolve("identity");
        Files.writeString(identity, Files.readString(identity).replace("format=1", "format=2"));

        assertRefused("is in format 2");
    }

    @Test
    void orphansAreClearedAndOtherFilesAreLeft() throws IOException {
        Path table = parts().get(0).getParent();
        Path orphan = Files.createFile(table.resolve(UUID.randomUUID() + ".parquet"));
        Path foreign = Files.createFile(table.resolve("notes.txt"));

        assertThat(run(directory, "SELECT n FROM t ORDER BY n")).isEqualTo("1\n2");

        assertThat(orphan).doesNotExist();
        assertThat(foreign).exists();
    }

    @Test
    void aDirectoryWorksWhereverItIsMoved() throws IOException {
        Path odd = elsewhere.resolve("it's [a] day=1 *?é");
        run(
                elsewhere.resolve("plain"),
                "CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n",
                "INSERT INTO t VALUES (1)");
        Files.move(elsewhere.resolve("plain"), odd);

        assertThat(run(odd, "INSERT INTO t VALUES (2)", "OPTIMIZE TABLE t", "SELECT n FROM t"))
                .isEqualTo("1\n2");
    }

    @Test
    void replacedAndDroppedPartsAreDeleted() throws IOException {
        run(directory, "OPTIMIZE TABLE t FINAL");
        assertThat(parts()).hasSize(1);

        run(directory, "DROP TABLE t");
        assertThat(directory.resolve("parts")).isEmptyDirectory();
    }

    private void assertRefused(String cause) {
        assertThatThrownBy(() -> new TestEngine(directory))
                .isInstanceOf(PenstockException.class)
                .hasMessageContaining(cause);
        assertThat(parts()).hasSize(2);
    }

    private List<Path> parts() {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.toString().endsWith(".parquet")).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String run(Path directory, String... statements) {
        try (TestEngine engine = new TestEngine(directory)) {
            return engine.run(statements);
        }
    }
}
