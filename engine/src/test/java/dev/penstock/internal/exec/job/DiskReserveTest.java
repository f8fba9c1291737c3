package dev.penstock.internal.exec.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A disk of 8 MiB, which exists only as a count. */
class DiskReserveTest {
    private static final long DISK_BYTES = 8 << 20;
    private static final long RESERVE_BYTES = DISK_BYTES / 8;

    @TempDir
    Path directory;

    private long usedBytes;

    @Test
    void theStoreGetsItStepByStepAndPartsWaitUntilItIsBack() {
        DiskReserve reserve = new DiskReserve(directory, DISK_BYTES, this::freeBytes);
        grow(reserve);
        reserve.releaseForStart();
        reserve.releaseIfDiskIsFull();
        assertThat(heldBytes()).isEqualTo(RESERVE_BYTES);

        for (int round = 0; round < 10; round++) {
            usedBytes += freeBytes();
            reserve.releaseIfDiskIsFull();
            grow(reserve);
            assertThat(freeBytes()).isPositive();
            assertThatThrownBy(reserve::requireRoomForPart).hasMessageContainingAll(directory.toString(), "TRUNCATE");
        }
        reserve.releaseForStart();
        assertThat(heldBytes()).isEqualTo(RESERVE_BYTES / 4);
        assertThatThrownBy(reserve::requireRoomForPart).isInstanceOf(PenstockException.class);

        usedBytes = 0;
        reserve.requireRoomForPart();
        grow(reserve);
        assertThat(heldBytes()).isEqualTo(RESERVE_BYTES);
    }

    private static void grow(DiskReserve reserve) {
        IntStream.range(0, 20).forEach(unused -> reserve.grow());
    }

    private long heldBytes() {
        return directory.resolve("reserve").toFile().length();
    }

    private long freeBytes() {
        return DISK_BYTES - usedBytes - heldBytes();
    }
}
