package dev.penstock.internal.parts.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirectoryModeTest {
    @TempDir
    Path parent;

    @Test
    void aNewDirectoryAndAnExistingOneAreClosedToOthers() throws IOException {
        Path existing = Files.setPosixFilePermissions(
                Files.createDirectory(parent.resolve("old")), PosixFilePermissions.fromString("rwxrwxr-x"));
        for (Path path :
                List.of(parent.resolve("new/data"), Files.createSymbolicLink(parent.resolve("link"), existing))) {
            new DataDirectory(path, new LocalDurableFiles()).close();

            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .isEqualTo("rwx------");
        }
    }

    @Test
    void aDirectoryThatAllUsersShareIsLeftAlone() throws IOException {
        int shared = Integer.parseInt("1777", 8);
        Files.setAttribute(parent, "unix:mode", shared);

        assertThatThrownBy(() -> new DataDirectory(parent, new LocalDurableFiles()))
                .hasMessageContaining("sticky bit");
        assertThat((int) Files.getAttribute(parent, "unix:mode") & shared).isEqualTo(shared);
        assertThat(parent).isEmptyDirectory();
    }
}
