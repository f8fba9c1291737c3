package dev.penstock.server.request;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes the threads on which statements run. */
public final class RequestThreads {
    /** The parser and the analyzer recurse as deeply as a statement nests. */
    private static final long STACK_BYTES = 16L << 20;

    private RequestThreads() {}

    public static ThreadFactory named(String prefix) {
        AtomicInteger count = new AtomicInteger();
        return work -> new Thread(null, work, prefix + "-" + count.incrementAndGet(), STACK_BYTES);
    }
}
