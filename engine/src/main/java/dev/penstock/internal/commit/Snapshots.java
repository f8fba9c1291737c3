package dev.penstock.internal.commit;

import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.disk.PartFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Publishes snapshots, and deletes a replaced part once no reader can still want it. */
public final class Snapshots {
    /** A reader that takes longer no longer keeps files from being deleted, and may fail. */
    private static final Duration LONGEST_PIN = Duration.ofHours(6);

    /** Files that no snapshot from the given generation on has. */
    private record Retired(long generation, List<Path> files) {}

    private final PartFiles files;
    private final InstantSource clock;
    private final Set<Pin> pins = new LinkedHashSet<>();
    private final Deque<Retired> retired = new ArrayDeque<>();
    private volatile Snapshot latest;
    private long generation;

    Snapshots(Snapshot first, PartFiles files, InstantSource clock) {
        this.latest = first;
        this.files = files;
        this.clock = clock;
    }

    /** For callers that open no part. */
    public Snapshot latest() {
        return latest;
    }

    public synchronized Pin pin() {
        Pin pin = new Pin(latest, generation, clock.instant().plus(LONGEST_PIN));
        pins.add(pin);
        return pin;
    }

    synchronized void publish(Snapshot snapshot, List<Path> removedFiles) {
        latest = snapshot;
        generation++;
        if (!removedFiles.isEmpty()) {
            retired.add(new Retired(generation, removedFiles));
        }
    }

    public void deleteUnreachableFiles() {
        takeUnreachable().forEach(files::delete);
    }

    private synchronized List<Path> takeUnreachable() {
        Instant now = clock.instant();
        pins.removeIf(pin -> pin.expiry.isBefore(now));
        long oldest = pins.isEmpty() ? generation : pins.iterator().next().generation;
        List<Path> unreachable = new ArrayList<>();
        while (!retired.isEmpty() && retired.getFirst().generation() <= oldest) {
            unreachable.addAll(retired.removeFirst().files());
        }
        return unreachable;
    }

    /** Keeps the files of a snapshot until it is closed. */
    public final class Pin implements AutoCloseable {
        private final Snapshot snapshot;
        private final long generation;
        private final Instant expiry;

        private Pin(Snapshot snapshot, long generation, Instant expiry) {
            this.snapshot = snapshot;
            this.generation = generation;
            this.expiry = expiry;
        }

        public Snapshot snapshot() {
            return snapshot;
        }

        @Override
        public void close() {
            synchronized (Snapshots.this) {
                pins.remove(this);
            }
        }
    }
}
