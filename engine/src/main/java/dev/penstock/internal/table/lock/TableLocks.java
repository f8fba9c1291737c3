package dev.penstock.internal.table.lock;

import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The locks within one node: merges reserve parts, and statements such as ALTER lock whole tables. The locks only avoid
 * wasted work and starvation. The version checks of a commit keep the data right without them.
 */
public final class TableLocks {
    private static final long CANCEL_CHECK_MILLIS = 100;

    private final Map<UUID, UUID> tablesOfReservedParts = new HashMap<>();
    private final Set<UUID> locked = new HashSet<>();
    private final Set<UUID> closedToWriters = new HashSet<>();

    /** A table is here once for each commit that is bringing it new parts. */
    private final List<UUID> receiving = new ArrayList<>();

    private final TableLeases leases;

    public TableLocks(TableLeases leases) {
        this.leases = leases;
    }

    /** The counterpart of these locks between nodes. */
    public TableLeases leases() {
        return leases;
    }

    /** Reserves the parts that the chooser takes from the free ones, unless a statement has locked the table. */
    public synchronized Optional<List<Part>> reserve(
            Table table, Function<Predicate<Part>, Optional<List<Part>>> chooser) {
        Optional<List<Part>> chosen = locked.contains(table.id()) ? Optional.empty() : chooser.apply(this::isFree);
        chosen.ifPresent(parts -> parts.forEach(part -> tablesOfReservedParts.put(part.id(), part.table())));
        return chosen;
    }

    /** Reserves all of the parts, or none. */
    public boolean reserve(Table table, List<Part> parts) {
        return reserve(
                        table,
                        isFree -> Optional.of(parts).filter(all -> all.stream().allMatch(isFree)))
                .isPresent();
    }

    /** Returns false if it had to wait. Nothing is reserved then, since the table's parts have probably changed. */
    public synchronized boolean reserveOrWait(Table table, List<Part> parts, QueryJob job) {
        if (reserve(table, parts)) {
            return true;
        }
        await(job, () -> !locked.contains(table.id()) && parts.stream().allMatch(this::isFree));
        return false;
    }

    public synchronized void release(List<Part> parts) {
        parts.forEach(part -> tablesOfReservedParts.remove(part.id()));
        notifyAll();
    }

    /** Locks the tables, once no other statement has any of them. No merge starts in them until the lock is closed. */
    public TableLock lock(Set<UUID> tables, QueryJob job) {
        TableLeases.Lease lease = leases.acquire(tables, job);
        try {
            synchronized (this) {
                await(job, () -> Collections.disjoint(locked, tables));
                locked.addAll(tables);
            }
        } catch (PenstockException e) {
            lease.close();
            throw e;
        }
        return new TableLock(tables, lease, job);
    }

    /** Runs a commit that brings new parts, once none of its tables is closed to them. */
    public <T> T commitNewParts(Set<UUID> tables, QueryJob job, Supplier<T> commit) {
        synchronized (this) {
            await(job, () -> Collections.disjoint(closedToWriters, tables));
            receiving.addAll(tables);
        }
        try {
            return commit.get();
        } finally {
            synchronized (this) {
                tables.forEach(receiving::remove);
                notifyAll();
            }
        }
    }

    private boolean isFree(Part part) {
        return !tablesOfReservedParts.containsKey(part.id());
    }

    /** Fails if the job is cancelled, whether or not it had to wait. */
    private synchronized void await(QueryJob job, BooleanSupplier condition) {
        try {
            for (job.requireNotCancelled(); !condition.getAsBoolean(); job.requireNotCancelled()) {
                wait(CANCEL_CHECK_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(
                    QUERY_WAS_CANCELLED, "The statement was interrupted while it waited for another", e);
        }
    }

    /** One statement's lock on some tables. */
    public final class TableLock implements AutoCloseable {
        private static final int OPEN_ROUNDS = 3;

        private final Set<UUID> tables;

        private final TableLeases.Lease lease;

        private final QueryJob job;

        private TableLock(Set<UUID> tables, TableLeases.Lease lease, QueryJob job) {
            this.job = job;
            this.tables = tables;
            this.lease = lease;
        }

        /** Afterwards the tables lose no part, except to this statement. */
        public void awaitMerges() {
            await(job, () -> Collections.disjoint(tablesOfReservedParts.values(), tables));
        }

        /**
         * Hands every part to the work once, including those that are inserted meanwhile. The first rounds let inserts
         * go on. The last round blocks them until the lock is closed, so that the caller can commit knowing that it has
         * seen every part.
         */
        public void catchUp(Supplier<List<Part>> latest, Consumer<List<Part>> work) {
            awaitMerges();
            Set<UUID> seen = new HashSet<>();
            for (int round = 0; round <= OPEN_ROUNDS; round++) {
                if (round == OPEN_ROUNDS) {
                    closeToWriters();
                }
                List<Part> fresh = latest.get().stream()
                        .filter(part -> !seen.contains(part.id()))
                        .toList();
                fresh.forEach(part -> seen.add(part.id()));
                if (!fresh.isEmpty()) {
                    work.accept(fresh);
                }
            }
        }

        /** Blocks inserts into the tables on all nodes, until the lock is closed. */
        public void closeToWriters() {
            synchronized (TableLocks.this) {
                closedToWriters.addAll(tables);
                await(job, () -> Collections.disjoint(receiving, tables));
            }
            lease.closeToWriters();
        }

        @Override
        public void close() {
            synchronized (TableLocks.this) {
                locked.removeAll(tables);
                closedToWriters.removeAll(tables);
                TableLocks.this.notifyAll();
            }
            lease.close();
        }
    }
}
