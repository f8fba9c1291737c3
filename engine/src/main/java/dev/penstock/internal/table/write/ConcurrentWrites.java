package dev.penstock.internal.table.write;

import dev.penstock.internal.base.concurrent.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Writes blocks on workers while their owner goes on to the next block or view. Whichever ends first, the files keep
 * the order of their blocks, which says what rows are newer. One thread uses it.
 *
 * @param <T> a file that has been written
 */
final class ConcurrentWrites<T> {
    /** A smaller block is written in less time than it takes to wake a thread. */
    private static final long SMALLEST_SHARED_BYTES = 256 << 10;

    private final Workers workers;
    private final List<Workers.Task<Boolean>> running = new ArrayList<>();
    private final List<List<T>> filesByBlock = new ArrayList<>();

    ConcurrentWrites(Workers workers) {
        this.workers = workers;
    }

    /**
     * Throws what this write or an earlier one has thrown. If no worker is to be had, it writes on this thread.
     *
     * @param write hands over each file as soon as it is whole
     */
    void add(long sizeBytes, Consumer<Consumer<T>> write) {
        for (Workers.Task<Boolean> task : List.copyOf(running)) {
            if (task.hasEnded()) {
                running.remove(task);
                task.join();
            }
        }
        List<T> files = new ArrayList<>();
        filesByBlock.add(files);
        Runnable work = () -> write.accept(files::add);
        Optional<Workers.Task<Boolean>> task =
                sizeBytes >= SMALLEST_SHARED_BYTES && running.size() < workers.parallelism() - 1
                        ? workers.tryStart(sizeBytes, () -> {
                            work.run();
                            return true;
                        })
                        : Optional.empty();
        task.ifPresentOrElse(running::add, work);
    }

    /** Waits for all writes, and hands their files over. If one has failed it throws, and keeps the files. */
    List<T> finish() {
        while (!running.isEmpty()) {
            running.remove(0).join();
        }
        return takeFiles();
    }

    /** Hands over the files that exist once nothing is running any more. */
    List<T> cancel() {
        running.forEach(Workers.Task::cancel);
        running.clear();
        return takeFiles();
    }

    private List<T> takeFiles() {
        List<T> files = filesByBlock.stream().flatMap(List::stream).toList();
        filesByBlock.clear();
        return files;
    }
}
