package dev.penstock.internal.base.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkersTest {
    private final Workers workers = Workers.forCores(4);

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
    void withoutHelpersWorkRunsWhenItIsJoinedAndNeverOnceCancelled() {
        List<String> runs = new ArrayList<>();
        Workers.Task<Boolean> cancelled = Workers.NONE.start(() -> runs.add("cancelled"));
        Workers.Task<Boolean> joined = Workers.NONE.start(() -> runs.add("joined"));

        assertThat(cancelled.cancel()).isEmpty();
        assertThat(joined.join()).isTrue();
        assertThat(runs).containsExactly("joined");
    }
}
