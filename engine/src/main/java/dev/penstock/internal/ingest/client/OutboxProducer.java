package dev.penstock.internal.ingest.client;

import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.PreparedTransaction;
import java.util.List;
import java.util.UUID;

/** The transactional producer of an outbox. It serves one thread, but any may close it. After a failure it must be closed. */
public interface OutboxProducer extends AutoCloseable {
    /** What has become of a transaction. */
    enum Outcome {
        COMMITTED,
        ABORTED,
        /** Kafka no longer has anything that tells. */
        UNKNOWN
    }

    /** Comes first. It fences all earlier producers of the outbox and ends their transactions. */
    void start();

    /** For the last transaction that an earlier producer may have committed. */
    Outcome outcomeOf(PreparedTransaction transaction);

    /** Begins a transaction, and waits until it holds the messages, of which there is at least one. Returns a late one. */
    PreparedTransaction.SentMessage send(UUID transaction, List<OutgoingMessage> messages);

    void commit();

    void abort();

    /** Whether this definition of the table would make the same producer. */
    boolean serves(KafkaTable table);

    @Override
    void close();
}
