package dev.penstock.internal.table.replay;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.ReplayProgress.PartsRead;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.scan.PartsInput;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads a stored table, part by part in the order of their block numbers. Merges leave the parts that it has read alone.
 *
 * @param wanted leaves out the parts that the replay itself replaces
 */
public record PartsReplay(ViewPipeline pipeline, Predicate<Part> wanted, QueryEnvironment environment)
        implements ReplayInput {
    /** A commit takes further parts until it has this many rows. */
    private static final long COMMIT_ROWS = 1_000_000;

    @Override
    public Optional<Backlog> backlog(Replay replay) {
        Snapshot snapshot = environment.transactions().latest();
        PartsRead read = replay.progress().partsOf(table().id());
        List<Part> unread = after(read, snapshot);
        unread.forEach(this::requireNotLost);
        return holds(read, snapshot) ? Optional.of(new Unread(read, unread)) : Optional.empty();
    }

    /** A part that is merely out of reach is waited for. */
    private void requireNotLost(Part part) {
        if (environment.parts().isLost(part.file())) {
            throw new PenstockException(
                    FailureKind.USER,
                    ErrorCode.NO_REPLICA_HAS_PART,
                    "Part %s of %s is lost. Run this again once the part is repaired or dropped"
                            .formatted(part.name(), table().name()),
                    null);
        }
    }

    @Override
    public boolean isExhausted(ReplayProgress progress, Snapshot latest) {
        PartsRead read = progress.partsOf(table().id());
        return holds(read, latest) && after(read, latest).isEmpty();
    }

    private Table table() {
        return pipeline.table();
    }

    private boolean holds(PartsRead read, Snapshot snapshot) {
        return PartsRead.NONE
                .with(parts(snapshot)
                        .filter(part -> part.firstBlock() <= read.lastBlock())
                        .toList())
                .equals(read);
    }

    private List<Part> after(PartsRead read, Snapshot snapshot) {
        return parts(snapshot)
                .filter(part -> part.firstBlock() > read.lastBlock())
                .toList();
    }

    private Stream<Part> parts(Snapshot snapshot) {
        return snapshot.parts(table()).stream().filter(wanted);
    }

    @Override
    public void close() {}

    private final class Unread implements Backlog {
        private final List<Part> parts;
        private PartsRead read;

        Unread(PartsRead read, List<Part> parts) {
            this.read = read;
            this.parts = parts;
        }

        @Override
        public long size() {
            return parts.stream().mapToLong(Part::rowCount).sum();
        }

        @Override
        public List<OffsetRange> gaps() {
            return List.of();
        }

        /** Merges may replace the parts that lie ahead, so each commit chooses from those that there are then. */
        @Override
        public void read(ReplayWriter writer) {
            long end = read.with(parts).lastBlock();
            boolean hasMore = true;
            while (hasMore && read.lastBlock() < end) {
                try (Snapshots.Pin pin = environment.transactions().pin()) {
                    hasMore = readNext(writer, pin.snapshot());
                }
            }
        }

        private boolean readNext(ReplayWriter writer, Snapshot pinned) {
            List<Part> next = new ArrayList<>();
            long rows = 0;
            try (WriteBatch batch = writer.batch(pipeline, pinned)) {
                for (Iterator<Part> unread = after(read, pinned).iterator(); unread.hasNext() && rows < COMMIT_ROWS; ) {
                    Part part = unread.next();
                    batch.forward(() -> new PartsInput(table(), List.of(part), environment.context(pinned)), false);
                    next.add(part);
                    rows += part.rowCount();
                }
                PartsRead before = read;
                PartsRead after = before.with(next);
                writer.commit(
                        batch,
                        rows,
                        0,
                        (progress, latest) -> Optional.of(progress.withParts(table().id(), after))
                                .filter(unused ->
                                        progress.partsOf(table().id()).equals(before) && holds(after, latest)));
                read = after;
            }
            return !next.isEmpty();
        }
    }
}
