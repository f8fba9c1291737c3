package dev.penstock.internal.table.merge;

import static dev.penstock.spi.ErrorCode.TOO_FEW_LIVE_REPLICAS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps merging. Small merges have a thread of their own, so that new parts do not pile up behind a large one, and so has expiry. */
public final class BackgroundMerges implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundMerges.class);
    private static final long SMALL_MERGE_BYTES = 32L << 20;
    private static final long LARGE_MERGE_BYTES = 4L << 30;
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

    private final QueryEnvironment environment;

    private final ScheduledExecutorService threads =
            Executors.newScheduledThreadPool(3, task -> Threads.daemon("penstock-merges", task));

    public BackgroundMerges(QueryEnvironment environment, Merger merger) {
        this.environment = environment;
        TtlScheduler expirer = new TtlScheduler(environment, merger);
        repeat(PAUSE, table -> merger.mergeNext(table, SMALL_MERGE_BYTES));
        repeat(PAUSE.multipliedBy(2), table -> merger.mergeNext(table, LARGE_MERGE_BYTES));
        PartRepairs repairs = new PartRepairs(environment, merger);
        repeat(PAUSE.multipliedBy(2), table -> repairs.repairNext(table) || expirer.expireNext(table));
    }

    /** A table in which one kind of work fails rests from that kind alone. */
    private void repeat(Duration pause, Predicate<Table> step) {
        Map<UUID, Instant> failures = new HashMap<>();
        Threads.repeat(threads, pause, () -> doAllDue(step, failures));
    }

    /** Takes the tables in turn, so that a busy one does not starve the rest. */
    private void doAllDue(Predicate<Table> step, Map<UUID, Instant> failures) {
        boolean merged = true;
        while (merged && !threads.isShutdown()) {
            failures.values()
                    .removeIf(time -> time.plus(PAUSE_AFTER_FAILURE)
                            .isBefore(environment.clock().instant()));
            merged = false;
            for (Table table : environment.transactions().latest().catalog().tables()) {
                merged |= !environment.transactions().latest().parts(table).isEmpty()
                        && !failures.containsKey(table.id())
                        && !threads.isShutdown()
                        && environment.transactions().locks().leases().isMergeLeader(table.id())
                        && attempt(step, table, failures);
            }
        }
    }

    private boolean attempt(Predicate<Table> step, Table table, Map<UUID, Instant> failures) {
        try {
            return step.test(table);
        } catch (RuntimeException | OutOfMemoryError e) {
            if (e instanceof PenstockException known && known.errorCode() == TOO_FEW_LIVE_REPLICAS) {
                return false;
            }
            failures.put(table.id(), environment.clock().instant());
            if (!threads.isShutdown()
                    && environment.transactions().latest().table(table.id()).isPresent()) {
                LOG.atWarn()
                        .setCause(e instanceof PenstockException ? null : e)
                        .log("A merge in {} failed, and will be tried again: {}", table.name(), e.getMessage());
            }
            return false;
        }
    }

    /** Starts no further merge. One that runs ends when the executor is closed. */
    @Override
    public void close() {
        threads.shutdown();
    }
}
