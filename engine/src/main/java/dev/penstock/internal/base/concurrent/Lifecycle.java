package dev.penstock.internal.base.concurrent;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open components and the background threads of a node, which are closed in the reverse order of their start. */
public final class Lifecycle implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);
    private static final Duration USUAL_PAUSE = Duration.ofSeconds(1);

    private final Deque<Runnable> closers = new ArrayDeque<>();

    public void onClose(Runnable closer) {
        closers.push(closer);
    }

    /** Runs the task each second, on a thread of that name. */
    public PeriodicWorker start(String name, Runnable task) {
        return start(name, USUAL_PAUSE, task);
    }

    public PeriodicWorker start(String name, Duration pause, Runnable task) {
        PeriodicWorker worker = new PeriodicWorker(name, pause, task);
        onClose(worker::close);
        return worker;
    }

    @Override
    public synchronized void close() {
        while (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } catch (RuntimeException e) {
                LOG.warn("A part of the engine did not close cleanly", e);
            }
        }
    }
}
