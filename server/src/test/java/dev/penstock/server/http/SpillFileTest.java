package dev.penstock.server.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class SpillFileTest {
    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It needs a file system with no free space")
    void aHeldResultLeavesTheLastOfTheDiskToIngest() {
        try (SpillFile file = new SpillFile(Path.of("/proc"))) {
            assertThatThrownBy(() -> file.append(ByteBuffer.allocate(1)))
                    .hasMessageContainingAll("kept for ingest", "wait_end_of_query=0");
        }
    }
}
