package dev.penstock.internal.meta.commit;

import dev.penstock.internal.meta.catalog.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** Publishes the latest snapshot to readers, and tracks the older snapshots whose files they are still reading. */
public final class Snapshots {
    /** A reader that takes longer no longer keeps files from being deleted, and may fail. */
    public static final Duration LONGEST_PIN = Duration.ofHours(6);

    private final InstantSource clock;
    private final Set<Pin> pins = new LinkedHashSet<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile Snapshot latest;

    Snapshots(Snapshot first, InstantSource clock) {
        this.latest = first;
        this.clock = clock;
    }

    /** For callers that open no part. */
    public Snapshot latest() {
        return latest;
    }

    public Pin pin() {
        synchronized (pins) {
            Pin pin = new Pin(latest, clock.instant().plus(LONGEST_PIN));
            pins.add(pin);
            return pin;
        }
    }

    /** The listener hears of each new snapshot, and must not block. */
    public void listen(Runnable listener) {
        listeners.add(listener);
    }

    /** Readers never go backwards. */
    synchronized void publish(Snapshot snapshot) {
        if (snapshot.head().commit() > latest.head().commit()) {
            latest = snapshot;
            listeners.forEach(Runnable::run);
        }
    }

    /** The commit of the oldest snapshot that a reader has, or can get. */
    public long oldestCommit() {
        synchronized (pins) {
            Instant now = clock.instant();
            pins.removeIf(pin -> pin.expiry.isBefore(now));
            return (pins.isEmpty() ? latest : pins.iterator().next().snapshot)
                    .head()
                    .commit();
        }
    }

    /** Keeps the files of a snapshot until it is closed. */
    public final class Pin implements AutoCloseable {
        private final Snapshot snapshot;
        private final Instant expiry;

        private Pin(Snapshot snapshot, Instant expiry) {
            this.snapshot = snapshot;
            this.expiry = expiry;
        }

        public Snapshot snapshot() {
            return snapshot;
        }

        @Override
        public void close() {
            synchronized (pins) {
                pins.remove(this);
            }
        }
    }
}
