package dev.penstock.internal.table.merge;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.parts.replica.ReplicationPolicy;
import dev.penstock.internal.sql.syntax.EngineClause.TtlRule;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.internal.table.merge.PartitionSchedule.TablePartition;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.spi.PartId;
import dev.penstock.spi.s3.StoragePolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Moves parts between disks in the background: to where a TTL wants them, and off a disk that their table no longer uses.
 * It reads the times of each part once. One thread uses it.
 */
public final class MoveScheduler {
    /** How soon it looks again at a partition that it cannot work on now. */
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    /** Keeps a time that never comes within the range of an Instant. */
    private static final Duration LONGEST_WAIT = Duration.ofDays(1);

    /** From this second on, a part belongs on one of these disks. */
    private record Stage(long second, List<String> disks) {}

    private record TimedPart(PartId file, long tableVersion) {}

    private final QueryEnvironment environment;
    private final Merger merger;
    private final TableFailureBackoff failures;
    private final PartitionSchedule schedule = new PartitionSchedule();
    private final Map<TablePartition, Map<TimedPart, List<Stage>>> stagesByPartition = new HashMap<>();

    public MoveScheduler(QueryEnvironment environment, Merger merger, BooleanSupplier isStopping) {
        this.environment = environment;
        this.merger = merger;
        this.failures = new TableFailureBackoff(environment, isStopping);
    }

    /** Moves one part of each partition in which one is due. Returns whether it tried any. */
    public boolean moveDue() {
        Snapshot latest = environment.transactions().latest();
        Instant now = environment.clock().instant();
        stagesByPartition.keySet().removeIf(key -> key.parts(latest).isEmpty());
        boolean tried = false;
        for (TablePartition key : schedule.due(latest, now)) {
            Table table = latest.table(key.table()).orElseThrow();
            Optional<StoragePolicy> policy = environment.parts().disks().findPolicy(table);
            if (policy.isEmpty() || key.parts(latest).stream().allMatch(part -> isSettled(part, table, policy.get()))) {
                stagesByPartition.remove(key);
                schedule.dismiss(key);
            } else if (merger.mayMove(table) && failures.allows(table)) {
                tried |= failures.attempt(table, () -> moveNext(key));
            } else {
                schedule.postpone(key, now.plus(RETRY_PAUSE));
            }
        }
        return tried;
    }

    /** Whether the part stays where it is, whatever its times are. */
    private static boolean isSettled(Part part, Table table, StoragePolicy policy) {
        return policy.disks().contains(part.diskName())
                && moves(table, policy).allMatch(rule -> disksOf(rule, policy).contains(part.diskName()));
    }

    private static Stream<TtlRule> moves(Table table, StoragePolicy policy) {
        return table.engine().ttl().stream()
                .filter(rule -> !disksOf(rule, policy).isEmpty());
    }

    private static List<String> disksOf(TtlRule rule, StoragePolicy policy) {
        return rule.action() instanceof TtlAction.Move move ? move.disksIn(policy) : List.of();
    }

    private boolean moveNext(TablePartition key) {
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            Snapshot snapshot = pin.snapshot();
            return snapshot.table(key.table())
                    .flatMap(environment.tables().storages()::mergeTree)
                    .map(tree -> moveNext(key, new TtlRules(tree, environment.context(snapshot)), snapshot))
                    .orElse(false);
        }
    }

    private boolean moveNext(TablePartition key, TtlRules rules, Snapshot snapshot) {
        Table table = rules.tree().table();
        StoragePolicy policy = environment.parts().disks().policy(table);
        long version = snapshot.version(StoreKey.of(table));
        Map<TimedPart, List<Stage>> known = stagesByPartition.computeIfAbsent(key, unused -> new HashMap<>());
        known.keySet().removeIf(timed -> timed.tableVersion() != version || !snapshot.exists(timed.file()));

        long now = rules.context().now().getEpochSecond();
        long next = now + LONGEST_WAIT.toSeconds();
        for (Part part : key.parts(snapshot)) {
            if (isSettled(part, table, policy)) {
                continue;
            }
            if (!environment.parts().isAvailable(part)) {
                next = Math.min(next, now + RETRY_PAUSE.toSeconds());
                continue;
            }
            List<String> disks = List.of();
            for (Stage stage :
                    known.computeIfAbsent(new TimedPart(part.file(), version), unused -> stages(part, rules, policy))) {
                if (stage.second() <= now) {
                    disks = stage.disks();
                } else {
                    next = Math.min(next, stage.second());
                }
            }
            if (!disks.contains(part.diskName())) {
                boolean uploads = !disks.contains(StoragePolicy.DEFAULT_NAME);
                if (merger.mayReplace(table, snapshot, unused -> uploads).test(part)
                        && environment.transactions().locks().reserve(table, List.of(part))) {
                    move(part, table, disks, snapshot);
                    return true;
                }
                next = Math.min(next, now + RETRY_PAUSE.toSeconds());
            }
        }
        schedule.postpone(key, Instant.ofEpochSecond(next));
        return false;
    }

    /** In the order of their times. As in ClickHouse, of the rules that have come due the last one counts. */
    private static List<Stage> stages(Part part, TtlRules rules, StoragePolicy policy) {
        List<String> first = policy.disks().contains(part.diskName())
                ? List.of(part.diskName())
                : policy.volumeFor(part.sizeBytes(), List.of()).disks();
        Stream<Stage> timed = moves(rules.tree().table(), policy)
                .map(rule -> new Stage(rules.lastSecond(part, rule.time()), disksOf(rule, policy)));
        return Stream.concat(Stream.of(new Stage(Long.MIN_VALUE, first)), timed)
                .sorted(Comparator.comparingLong(Stage::second))
                .toList();
    }

    private void move(Part part, Table table, List<String> disks, Snapshot snapshot) {
        try {
            PartMove move = PartMove.prepare(part, table, disks, environment.parts());
            environment.transactions().commit(List.of(move.copy()), ReplicationPolicy.EVERYWHERE, transaction -> {
                merger.fence(part.table(), snapshot, transaction);
                move.addTo(transaction);
            });
        } finally {
            environment.transactions().locks().release(List.of(part));
        }
    }
}
