package dev.penstock.internal.log;

import java.util.Iterator;
import java.util.Map;

/** Reads a table's topics without joining its group. It serves one thread at a time, and fails with NETWORK_ERROR. */
public interface Reader extends AutoCloseable {
    Survey survey();

    Map<TopicPart, GroupOffset> groupOffsets();

    /** The committed messages of a range, fetched as they are asked for. The next call makes the iterator useless. */
    Iterator<Message> read(TopicPart partition, Survey.Range range);

    @Override
    void close();
}
