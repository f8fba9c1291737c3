package dev.penstock.internal.base.concurrent;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Threads that help with one statement's or one consumer's work. Nobody depends on them: work that no helper has begun
 * is done by the thread that needs its result. So tasks may start tasks, and a busy pool only costs the parallelism.
 */
public final class Workers {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

    /** All work runs on its owner's thread, in a fixed order. */
    public static final Workers NONE = new Workers(task -> {}, 1, 0);

    private final Executor helpers;
    private final int parallelism;
    private final AtomicLong freeBytes;

    /**
     * @param parallelism how many threads one piece of work should keep busy, its owner's included
     * @param memoryBytes what all the tasks of {@link #tryStart} may hold together
     */
    private Workers(Executor helpers, int parallelism, long memoryBytes) {
        this.freeBytes = new AtomicLong(memoryBytes);
        this.helpers = helpers;
        this.parallelism = parallelism;
    }

    public static Workers forCores(int cores, long memoryBytes) {
        return cores == 1 ? NONE : new Workers(Threads.pool("penstock-worker", cores), cores, memoryBytes);
    }

    public int parallelism() {
        return parallelism;
    }

    /**
     * Starts work that holds some memory until the owner ends the task, which it must do with {@link Task#join} or
     * {@link Task#cancel}. Gives nothing if the workers' memory is taken: the owner then does the work itself.
     */
    public <T> Optional<Task<T>> tryStart(long sizeBytes, Supplier<T> work) {
        if (freeBytes.getAndUpdate(free -> free > sizeBytes ? free - sizeBytes : free) <= sizeBytes) {
            return Optional.empty();
        }
        return Optional.of(start(work, sizeBytes));
    }

    private <T> Task<T> start(Supplier<T> work, long sizeBytes) {
        Task<T> task = new Task<>(work, sizeBytes);
        try {
            helpers.execute(task::runUnlessTaken);
        } catch (OutOfMemoryError e) {
            LOG.debug("No thread can be started, so the task is left to its owner", e);
        }
        return task;
    }

    /** Runs the work for each index below the count, and returns once none is running. Of several failures it throws that of the lowest index. */
    public void forEach(int count, IntConsumer work) {
        AtomicInteger next = new AtomicInteger();
        NavigableMap<Integer, Throwable> failures = new ConcurrentSkipListMap<>();
        Supplier<Boolean> share = () -> {
            for (int index = next.getAndIncrement(); index < count; index = next.getAndIncrement()) {
                try {
                    work.accept(index);
                } catch (RuntimeException | Error e) {
                    next.set(count);
                    failures.put(index, e);
                }
            }
            return true;
        };
        List<Task<Boolean>> shares = new ArrayList<>();
        try {
            while (shares.size() < Math.min(count, parallelism) - 1) {
                shares.add(start(share, 0));
            }
            boolean unused = share.get();
        } finally {
            shares.forEach(Task::join);
        }
        if (!failures.isEmpty()) {
            Throwables.throwIfUnchecked(failures.firstEntry().getValue());
        }
    }

    /** Work that runs once, on a helper or on the thread that first needs it. */
    public final class Task<T> {
        private final AtomicReference<@Nullable Supplier<T>> untaken;
        private final CountDownLatch ended = new CountDownLatch(1);
        private long heldBytes;
        private @Nullable T result;
        private @Nullable Throwable failure;

        private Task(Supplier<T> work, long heldBytes) {
            this.heldBytes = heldBytes;
            this.untaken = new AtomicReference<>(work);
        }

        private void runUnlessTaken() {
            Supplier<T> work = untaken.getAndSet(null);
            if (work == null) {
                return;
            }
            try {
                result = work.get();
            } catch (RuntimeException | Error e) {
                failure = e;
            } finally {
                ended.countDown();
            }
        }

        public boolean hasEnded() {
            return ended.getCount() == 0;
        }

        private void awaitEnd() {
            Uninterruptibles.awaitUninterruptibly(ended);
            freeBytes.addAndGet(heldBytes);
            heldBytes = 0;
        }

        /** Hands the result over, once, or throws what the work threw. */
        public T join() {
            runUnlessTaken();
            awaitEnd();
            if (failure != null) {
                Throwables.throwIfUnchecked(failure);
            }
            T value = requireNonNull(result);
            // The pool's queue may refer to this task for a while yet.
            result = null;
            return value;
        }

        /** Afterwards the work is not running, and never will. Gives its result if it had one that was not handed over. */
        public Optional<T> cancel() {
            if (untaken.getAndSet(null) != null) {
                ended.countDown();
            }
            awaitEnd();
            return Optional.ofNullable(result);
        }
    }
}
