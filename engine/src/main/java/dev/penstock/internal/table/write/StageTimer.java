package dev.penstock.internal.table.write;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shares out one thread's time among the stages of a block. A stage within another is not counted for the outer one. */
public final class StageTimer {
    public enum Stage {
        /** Fetching, and waiting for messages. */
        POLL,
        DECODE,
        VIEWS,
        /** Splitting, sorting and writing parts. */
        WRITE,
        /** Syncing the parts, copying them to replicas, and the transaction in the store. */
        COMMIT
    }

    private final Map<Stage, Duration> spent = new EnumMap<>(Stage.class);
    private @Nullable Stage current;
    private long sinceNanos;

    public <T> T get(Stage stage, Supplier<T> work) {
        Stage outer = current;
        switchTo(stage);
        try {
            return work.get();
        } finally {
            switchTo(outer);
        }
    }

    public void run(Stage stage, Runnable work) {
        get(stage, () -> {
            work.run();
            return stage;
        });
    }

    public Duration spentIn(Stage stage) {
        return spent.getOrDefault(stage, Duration.ZERO);
    }

    private void switchTo(@Nullable Stage next) {
        long now = System.nanoTime();
        if (current != null) {
            spent.merge(current, Duration.ofNanos(now - sinceNanos), Duration::plus);
        }
        current = next;
        sinceNanos = now;
    }
}
