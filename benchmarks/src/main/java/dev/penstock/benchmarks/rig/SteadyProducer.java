package dev.penstock.benchmarks.rig;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import org.apache.kafka.clients.producer.KafkaProducer;

/** Sends numbered messages at a steady rate, from now on and in a thread of its own. */
public final class SteadyProducer implements AutoCloseable {
    private final long startNanos = System.nanoTime();
    private final int perSecond;
    private final CompletableFuture<Void> sending;
    private volatile boolean isStopped;

    /** The messages go to the first so many partitions in turn. With one, a count of the rows says which have landed. */
    public SteadyProducer(
            Broker broker, String topic, int partitions, int perSecond, long count, LongFunction<byte[]> messages) {
        this.perSecond = perSecond;
        sending = CompletableFuture.runAsync(
                () -> {
                    try (KafkaProducer<byte[], byte[]> producer = broker.producer(Duration.ofMillis(5))) {
                        for (long n = 0; n < count && !isStopped; n++) {
                            LockSupport.parkNanos(dueNanos(n) - System.nanoTime());
                            Broker.send(producer, topic, (int) (n % partitions), messages.apply(n));
                        }
                    }
                },
                task -> new Thread(task).start());
    }

    private long dueNanos(long message) {
        return startNanos + (long) (message * 1e9 / perSecond);
    }

    public double millisSinceDue(long message) {
        return (System.nanoTime() - dueNanos(message)) / 1e6;
    }

    /** Waits until the broker has all the messages. */
    public void finish() {
        sending.join();
    }

    /** Sends no further message, and waits until the broker has the earlier ones. */
    public void stop() {
        isStopped = true;
        finish();
    }

    @Override
    public void close() {
        stop();
    }
}
