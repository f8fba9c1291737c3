package dev.penstock.server.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ResultSpillFileTest {
    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It needs a file system with no free space")
    void aHeldResultLeavesTheLastOfTheDiskToIngest() {
        try (ResultSpillFile file = new ResultSpillFile(Path.of("/proc"))) {
            assertThatThrownBy(() -> file.append(ByteBuffer.allocate(1)))
                    .hasMessageContainingAll("kept for ingest", "wait_end_of_query=0");
        }
    }

    @Test
    void aMissingDirectoryIsNotTakenForAFullDisk(@TempDir Path parent) {
        try (ResultSpillFile file = new ResultSpillFile(parent.resolve("gone"))) {
            assertThatThrownBy(() -> file.append(ByteBuffer.allocate(1))).hasCauseInstanceOf(NoSuchFileException.class);
        }
    }
}
