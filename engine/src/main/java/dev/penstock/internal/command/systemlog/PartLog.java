package dev.penstock.internal.command.systemlog;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.command.systemlog.PartLogEntry.Event;
import dev.penstock.internal.command.systemlog.PartLogEntry.PartFacts;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.merge.RunningMerge;
import dev.penstock.internal.table.query.Transactions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills {@code system.part_log}. This node's own commits tell of the parts that it writes. The parts that it fetches or
 * gives up are found later, off the path of commits, by comparing each published snapshot with the one before.
 */
final class PartLog {
    /** Beyond this, snapshots are skipped, which hides only the parts that come and go in between. */
    private static final int MOST_WAITING_SNAPSHOTS = 1024;

    private record Published(Snapshot snapshot, Instant time) {}

    private final SystemLog<PartLogEntry> log;
    private final SystemLog.Environment environment;
    private final BlockingQueue<Published> published = new ArrayBlockingQueue<>(MOST_WAITING_SNAPSHOTS);
    private @Nullable Snapshot compared;

    PartLog(SystemLog<PartLogEntry> log, SystemLog.Environment environment) {
        this.log = log;
        this.environment = environment;
    }

    synchronized void watch(Snapshots snapshots, Transactions transactions, Merger merger) {
        snapshots.listen(() -> {
            if (published.offer(new Published(snapshots.latest(), now()))
                    && published.size() == MOST_WAITING_SNAPSHOTS / 4) {
                environment.wake().run();
            }
        });
        compared = snapshots.latest();
        transactions.listen((transaction, job) -> addWritten(transaction, job, merger.running()));
        merger.listenForFailures(this::addFailed);
    }

    /** A part that covers the blocks of removed ones is their successor. Only a merge gives it a level above 0. */
    private void addWritten(Transaction transaction, QueryJob job, List<RunningMerge> merges) {
        boolean hasQuery = !job.equals(QueryJob.BACKGROUND);
        Map<Part.Partition, List<Part>> removed =
                transaction.removedParts().stream().collect(Collectors.groupingBy(Part::partition));
        for (Part part : transaction.addedParts()) {
            List<Part> sources = removed.getOrDefault(part.partition(), List.of()).stream()
                    .filter(old -> old.table().equals(part.table())
                            && old.firstBlock() >= part.firstBlock()
                            && old.lastBlock() <= part.lastBlock())
                    .toList();
            Event event = event(part, sources);
            Duration duration = merges.stream()
                    .filter(merge -> merge.inputs().equals(sources))
                    .map(merge -> Duration.between(merge.started(), now()))
                    .findAny()
                    .orElse(hasQuery ? job.elapsed() : Duration.ZERO);
            transaction
                    .snapshot()
                    .table(part.table())
                    .ifPresent(table -> add(new PartLogEntry(
                            event,
                            now(),
                            table,
                            PartFacts.of(part),
                            sources.stream().map(PartFacts::of).toList(),
                            hasQuery ? job.caller().queryId() : "",
                            duration,
                            Optional.empty())));
        }
    }

    private static Event event(Part part, List<Part> sources) {
        if (sources.isEmpty()) {
            return Event.NEW_PART;
        }
        if (sources.size() == 1
                && sources.get(0).name().equals(part.name())
                && !sources.get(0).diskName().equals(part.diskName())) {
            return Event.MOVE_PART;
        }
        return part.level() > 0 ? Event.MERGE_PARTS : Event.MUTATE_PART;
    }

    private void addFailed(RunningMerge merge, Throwable thrown) {
        Part first = merge.inputs().get(0);
        String name = Part.name(first.partition(), first.firstBlock(), merge.lastBlock(), merge.level());
        add(new PartLogEntry(
                Event.MERGE_PARTS,
                now(),
                merge.table(),
                new PartFacts(name, first.partition(), 0, 0),
                merge.inputs().stream().map(PartFacts::of).toList(),
                "",
                Duration.between(merge.started(), now()),
                Optional.of(LoggedError.of(thrown))));
    }

    /** Adds what the snapshots that are waiting show. */
    synchronized void compareSnapshots() {
        List<Published> waiting = new ArrayList<>();
        published.drainTo(waiting);
        for (Published next : waiting) {
            Snapshot before = requireNonNull(compared);
            Snapshot after = next.snapshot();
            keptOnlyIn(after, before)
                    .filter(part -> part.isOnLocalDisk() && part.holders().indexOf(after.hostId()) != 0)
                    .forEach(part -> addFound(Event.DOWNLOAD_PART, part, after, next.time()));
            keptOnlyIn(before, after).forEach(part -> addFound(Event.REMOVE_PART, part, before, next.time()));
            compared = after;
        }
    }

    /** A node that joins or leaves a replicated table gains or loses parts that both snapshots list. */
    private static Stream<Part> keptOnlyIn(Snapshot snapshot, Snapshot other) {
        Stream<Part> ofOwnTables = snapshot.catalog().equals(other.catalog())
                ? Stream.empty()
                : snapshot.catalog().tablesEvenIfDetached().stream()
                        .filter(table -> other.table(table.id()).isEmpty())
                        .flatMap(snapshot::partsEvenIfDetached);
        return Stream.concat(snapshot.partsNotIn(other).stream(), ofOwnTables)
                .filter(part -> snapshot.keeps(part.file()) && !other.keeps(part.file()))
                .distinct();
    }

    private void addFound(Event event, Part part, Snapshot snapshot, Instant time) {
        Table table = snapshot.table(part.table()).orElseThrow();
        add(new PartLogEntry(event, time, table, PartFacts.of(part), List.of(), "", Duration.ZERO, Optional.empty()));
    }

    private void add(PartLogEntry entry) {
        if (!Database.isTemporaryName(entry.table().name().requireDatabase())) {
            log.add(entry, entry.sizeBytes());
        }
    }

    private Instant now() {
        return environment.clock().instant();
    }
}
