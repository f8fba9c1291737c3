package dev.penstock.internal.ingest.client;

import dev.penstock.internal.ingest.config.KafkaTable;
import java.util.List;
import java.util.Optional;

/** The transactional producer of an outbox. It serves one thread, but any may close it. After a failure it must be closed. */
public interface OutboxProducer extends AutoCloseable {
    /**
     * Comes first. It fences all earlier producers of the outbox and ends their transactions.
     *
     * @return the batch that the last committed transaction named, if Kafka knows of one
     */
    Optional<String> start();

    /** Sends the messages and records the batch, all or nothing. After a failure, the next {@link #start} tells which. */
    void send(List<OutgoingMessage> messages, String lastBatch);

    /** Whether this definition of the table would make the same producer. */
    boolean serves(KafkaTable table);

    @Override
    void close();
}
