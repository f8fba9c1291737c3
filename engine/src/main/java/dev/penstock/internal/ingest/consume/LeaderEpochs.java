package dev.penstock.internal.ingest.consume;

import dev.penstock.internal.meta.catalog.position.PartitionPosition.Epoch;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The leader epochs of what has been read from one partition since its last commit, which may end at any message. */
final class LeaderEpochs {
    /** By the first offset that was read in each. Messages of Kafka's oldest formats have no epoch. */
    private final NavigableMap<Long, Optional<Epoch>> uncommitted = new TreeMap<>();

    private @Nullable Epoch committed;

    LeaderEpochs(@Nullable Epoch committed) {
        this.committed = committed;
    }

    /** The messages from the offset on were written in this epoch. */
    void readFrom(long offset, @Nullable Integer number) {
        uncommitted.tailMap(offset).clear();
        Epoch last = before(offset);
        if (!Objects.equals(number, last == null ? null : last.number())) {
            uncommitted.put(offset, Optional.ofNullable(number).map(known -> new Epoch(known, offset)));
        }
    }

    /** The epoch that goes with a position at the offset. */
    @Nullable
    Epoch before(long offset) {
        Map.Entry<Long, Optional<Epoch>> last = uncommitted.lowerEntry(offset);
        return last == null ? committed : last.getValue().orElse(null);
    }

    void committedTo(long offset) {
        committed = before(offset);
        uncommitted.headMap(offset).clear();
    }
}
