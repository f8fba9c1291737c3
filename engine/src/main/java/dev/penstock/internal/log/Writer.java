package dev.penstock.internal.log;

import dev.penstock.internal.error.DataException;

/** Sends messages to one topic. Thread-safe. An outage is a NETWORK_ERROR. */
public interface Writer {
    /**
     * Throws a {@link DataException} if the topic would refuse one of the messages for its size.
     *
     * @param largestBytes their largest {@link Outgoing#sizeBytes}, which mostly spares a look at each
     */
    void requireRoom(Iterable<Outgoing> messages, long largestBytes);

    /**
     * Returns once the brokers have acknowledged every message. After a failure, any of them may have arrived.
     *
     * @param checkpoint runs while this waits, and throws to give up
     * @throws DataException if a broker refuses a message for what it holds
     */
    void send(Iterable<Outgoing> messages, Runnable checkpoint);
}
