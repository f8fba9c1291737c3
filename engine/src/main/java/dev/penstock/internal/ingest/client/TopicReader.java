package dev.penstock.internal.ingest.client;

import java.util.Iterator;

/** Reads ranges of a table's topics, and neither joins its group nor commits for it. It serves one thread at a time. */
public interface TopicReader extends AutoCloseable {
    /** The committed messages of a range, fetched as they are asked for. The next call makes the iterator useless. */
    Iterator<Message> read(PartitionId partition, TopicMetadata.Range range);

    @Override
    void close();
}
