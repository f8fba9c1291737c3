package dev.penstock.internal.table.replay;

import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import java.util.List;
import java.util.Optional;

/** The topics of a Kafka table, or the parts of a stored table, as a replay reads them. */
public interface ReplayInput extends AutoCloseable {
    /** What was left to read at one moment. */
    interface Backlog {
        /** In offsets or rows. */
        long size();

        /** The messages among them that retention has taken. */
        List<OffsetRange> gaps();

        /** Commits a block at a time, so what it has read stays if it fails. */
        void read(ReplayWriter writer);
    }

    /** Empty if what the replay has read has changed since, so that it must start again. */
    Optional<Backlog> backlog(Replay replay);

    /** Whether the replay has read exactly what the live views have got. */
    boolean isExhausted(ReplayProgress progress, Snapshot latest);

    @Override
    void close();
}
