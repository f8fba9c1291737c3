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
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Threads that help with one statement's or one consumer's work. Nobody depends on them: work that no helper has begun
 * is done by the thread that needs its result. So tasks may start tasks, and a busy pool only costs the parallelism.
 */
public final class Workers {
    /** All work runs on its owner's thread, in a fixed order. */
    public static final Workers NONE = new Workers(task -> {}, 1);

    private final Executor helpers;
    private final int parallelism;

    /** @param parallelism how many threads one piece of work should keep busy, its owner's included */
    public Workers(Executor helpers, int parallelism) {
        this.helpers = helpers;
        this.parallelism = parallelism;
    }

    /** Idle threads end by themselves, so the pool needs no closing. */
    public static Workers forCores(int cores) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                cores,
                cores,
                10,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> Threads.daemon("penstock-worker", task));
        pool.allowCoreThreadTimeOut(true);
        return new Workers(pool, cores);
    }

    public int parallelism() {
        return parallelism;
    }

    /** The owner must end the task, with {@link Task#join} or {@link Task#cancel}. */
    public <T> Task<T> start(Supplier<T> work) {
        Task<T> task = new Task<>(work);
        helpers.execute(task::runUnlessTaken);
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
                shares.add(start(share));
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
    public static final class Task<T> {
        private final AtomicReference<@Nullable Supplier<T>> untaken;
        private final CountDownLatch ended = new CountDownLatch(1);
        private @Nullable T result;
        private @Nullable Throwable failure;

        private Task(Supplier<T> work) {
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

        /** Hands the result over, once, or throws what the work threw. */
        public T join() {
            runUnlessTaken();
            Uninterruptibles.awaitUninterruptibly(ended);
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
            Uninterruptibles.awaitUninterruptibly(ended);
            return Optional.ofNullable(result);
        }
    }
}
