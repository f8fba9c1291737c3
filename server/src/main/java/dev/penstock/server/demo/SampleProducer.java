package dev.penstock.server.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.penstock.server.produce.RoundRobinProducer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Sends the events of an imagined shop at a steady rate, each with an id of its own, until it is closed. */
final class SampleProducer implements AutoCloseable {
    private static final List<String> FUNNEL = List.of("view", "click", "search", "cart", "purchase");
    private static final int USERS = 50_000;
    private static final long PAUSE_MILLIS = 20;
    private static final int LARGEST_BURST = 50_000;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final RoundRobinProducer writer;
    private final int messagesPerSecond;
    private final SplittableRandom random = new SplittableRandom();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final FutureTask<Long> task = new FutureTask<>(this::produce);

    SampleProducer(RoundRobinProducer writer, int messagesPerSecond) {
        this.writer = writer;
        this.messagesPerSecond = messagesPerSecond;
        new Thread(task, "sample-producer").start();
    }

    boolean hasFailed() {
        return task.isDone();
    }

    /** Throws what stopped the producer early, if anything did. */
    @Override
    public void close() throws IOException {
        closed.countDown();
        try {
            task.get();
        } catch (ExecutionException e) {
            throw new IOException(
                    "The sample producer failed: "
                            + requireNonNull(e.getCause()).getMessage(),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while the sample producer was stopping");
        }
    }

    private long produce() throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        long sent = 0;
        while (!closed.await(PAUSE_MILLIS, TimeUnit.MILLISECONDS)) {
            long due = (long) ((System.nanoTime() - startNanos) / 1e9 * messagesPerSecond);
            String now = TIME.format(Instant.now());
            for (long last = Math.min(due, sent + LARGEST_BURST); sent < last; ) {
                writer.send(event(++sent, now));
            }
        }
        return sent;
    }

    private byte[] event(long id, String time) {
        // Each step of the funnel is half as likely as the one before it.
        int step = Integer.numberOfTrailingZeros(random.nextInt(1, 1 << FUNNEL.size()));
        return ("{\"event_id\":" + id + ",\"event_type\":\"" + FUNNEL.get(step) + "\",\"user_id\":"
                        + random.nextInt(USERS) + ",\"ts\":\"" + time + "\"}")
                .getBytes(UTF_8);
    }
}
