package dev.penstock.internal.table.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.penstock.internal.base.concurrent.Workers;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ConcurrentWritesTest {
    private static final long BLOCK_BYTES = 1 << 20;

    private final ConcurrentWrites<String> writes = new ConcurrentWrites<>(Workers.forCores(2, 10 * BLOCK_BYTES));
    private final CountDownLatch secondIsWritten = new CountDownLatch(1);

    /** The first block's write ends only after the second's. */
    private void writeTwoBlocks(Runnable endOfFirst) {
        writes.add(BLOCK_BYTES, files -> {
            Uninterruptibles.awaitUninterruptibly(secondIsWritten);
            files.accept("first");
            endOfFirst.run();
        });
        writes.add(BLOCK_BYTES, files -> {
            files.accept("second");
            secondIsWritten.countDown();
        });
    }

    @Test
    void filesKeepTheOrderOfTheirBlocks() {
        writeTwoBlocks(() -> {});

        assertThat(writes.finish()).containsExactly("first", "second");
        assertThat(writes.cancel()).isEmpty();
    }

    @Test
    void afterAFailureEveryFileIsHandedOverForDeletion() {
        writeTwoBlocks(() -> {
            throw new IllegalStateException("The disk is full");
        });

        assertThatThrownBy(writes::finish).hasMessage("The disk is full");
        assertThat(writes.cancel()).containsExactly("first", "second");
    }
}
