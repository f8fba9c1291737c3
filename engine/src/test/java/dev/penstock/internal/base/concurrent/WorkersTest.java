package dev.penstock.internal.base.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkersTest {
    private final Workers workers = Workers.forCores(4, 100);

    @Test
    void nestedWorkRunsOnceEvenWhenEveryHelperIsBusy() {
        AtomicIntegerArray runs = new AtomicIntegerArray(400);

        workers.forEach(20, outer -> workers.forEach(20, inner -> runs.incrementAndGet(20 * outer + inner)));

        assertThat(IntStream.range(0, runs.length()).map(runs::get)).containsOnly(1);
    }

    @Test
    void theFailureIsTheOneThatASingleThreadWouldMeet() {
        assertThatThrownBy(() -> workers.forEach(100, index -> {
                    if (index >= 7) {
                        throw new IllegalStateException("At " + index);
                    }
                }))
                .hasMessage("At 7");
    }

    @Test
    void tasksHoldTheirMemoryUntilTheirOwnerEndsThem() {
        Workers.Task<String> joined = workers.tryStart(45, () -> "joined").orElseThrow();
        Workers.Task<String> cancelled = workers.tryStart(45, () -> "cancelled").orElseThrow();
        assertThat(workers.tryStart(45, () -> "refused")).isEmpty();

        assertThat(joined.join()).isEqualTo("joined");
        assertThat(workers.tryStart(90, () -> "refused")).isEmpty();
        assertThat(cancelled.cancel().orElse("cancelled")).isEqualTo("cancelled");
        assertThat(workers.tryStart(90, () -> "large").orElseThrow().join()).isEqualTo("large");
    }

    @Test
    void withoutHelpersNothingIsStarted() {
        assertThat(Workers.NONE.tryStart(0, () -> "refused")).isEmpty();
    }
}
