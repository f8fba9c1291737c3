package dev.penstock.internal.ingest.client;

import java.util.Iterator;
import java.util.Map;

/** Reads a table's topics without joining its group. It serves one thread at a time, and fails with NETWORK_ERROR. */
public interface TopicReader extends AutoCloseable {
    TopicMetadata metadata();

    Map<PartitionId, GroupOffset> groupOffsets();

    /** The committed messages of a range, fetched as they are asked for. The next call makes the iterator useless. */
    Iterator<Message> read(PartitionId partition, TopicMetadata.Range range);

    @Override
    void close();
}
