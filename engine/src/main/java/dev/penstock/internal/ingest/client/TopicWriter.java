package dev.penstock.internal.ingest.client;

import java.util.List;

/** Sends messages to one topic, at least once. Thread-safe. An outage is a NETWORK_ERROR. */
public interface TopicWriter {
    /**
     * Throws a {@link DataException} if the topic would refuse one of the messages for its size.
     *
     * @param largestBytes their largest {@link OutgoingMessage#sizeBytes}, which mostly spares a look at each
     */
    void requireWithinSizeLimit(Iterable<OutgoingMessage> messages, long largestBytes);

    /**
     * The same for every refusal that can be foreseen, since the broker's own would come only after the commit.
     *
     * @param extremes of those messages one without a key, the earliest and the latest, as far as there are such
     */
    void requireAcceptable(Iterable<OutgoingMessage> messages, long largestBytes, List<OutgoingMessage> extremes);

    /**
     * Returns once the brokers have acknowledged every message. After a failure, any of them may have arrived.
     *
     * @param checkpoint runs while this waits, and throws to give up
     * @throws DataException if a broker refuses a message for what it holds
     */
    void send(Iterable<OutgoingMessage> messages, Runnable checkpoint);
}
