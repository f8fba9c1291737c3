package dev.penstock.internal.command.replay;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartSourceOffsets;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.UnderReplicatedPart;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Enters a replay for each run of lost parts that can be computed again from the topics, and gives the others up. */
public record RepairStarter(QueryEnvironment environment) {
    /** Comes after this node has asked its peers for the parts that it lacks. */
    public void startDue() {
        if (!undecided(environment.transactions().latest()).isEmpty()) {
            environment.transactions().commit(this::decide);
        }
    }

    /** The lost parts that might be repaired, and have no replay yet. */
    private Set<PartId> undecided(Snapshot snapshot) {
        Set<PartId> lost = snapshot.below(StoreKey.UNDER_REPLICATED).values().stream()
                .filter(entry -> entry.streamed() != null)
                .map(UnderReplicatedPart::file)
                .filter(file -> environment.parts().isLost(file) && snapshot.keeps(file))
                .collect(Collectors.toSet());
        Replay.running(snapshot).forEach(replay -> replay.lostParts().forEach(lost::remove));
        return lost;
    }

    private void decide(Transaction transaction) {
        Snapshot latest = transaction.snapshot();
        Set<PartId> undecided = undecided(latest);
        for (UUID table : undecided.stream().map(PartId::table).distinct().toList()) {
            for (List<Part> parts : latest.partitions(latest.table(table).orElseThrow())) {
                if (parts.stream().anyMatch(this::isInDoubt)) {
                    // That part may turn out to be lost too, and to have rows of the same commits.
                    parts.forEach(part -> undecided.remove(part.file()));
                }
                for (List<Part> run : runs(parts, undecided, latest)) {
                    replayOf(run, latest).ifPresent(replay -> {
                        transaction.put(replay.key(), replay);
                        replay.lostParts().forEach(undecided::remove);
                    });
                }
            }
        }
        LostPartRepair.giveUp(undecided, transaction);
    }

    private boolean isInDoubt(Part part) {
        return !environment.parts().isAvailable(part) && !environment.parts().isLost(part.file());
    }

    /** The longest runs of lost neighbours that have all the partition's rows of their commits. */
    private static List<List<Part>> runs(List<Part> parts, Set<PartId> lost, Snapshot latest) {
        List<List<Part>> runs = new ArrayList<>();
        for (int start = 0; start < parts.size(); ) {
            int end = start;
            Optional<PartSourceOffsets> rows = Optional.of(PartSourceOffsets.NONE);
            for (int next = start;
                    next < parts.size()
                            && rows.isPresent()
                            && lost.contains(parts.get(next).file());
                    next++) {
                rows = rows.get().followedBy(parts.get(next), latest);
                end = rows.filter(PartSourceOffsets::isWhole).isPresent() ? next + 1 : end;
            }
            if (end > start) {
                runs.add(parts.subList(start, end));
            }
            start = Math.max(end, start + 1);
        }
        return runs;
    }

    /** Not every replica need have the Kafka table and its views, so the replay goes to one that has. */
    private Optional<Replay> replayOf(List<Part> run, Snapshot latest) {
        Part first = run.get(0);
        for (Host host : latest.hosts(first.table())) {
            Snapshot theirs = latest.as(host.id());
            Replay replay = new Replay(
                    UUID.randomUUID(),
                    Replay.Kind.REPAIR,
                    theirs.table(first.table()).orElseThrow().name(),
                    first.partition().id(),
                    run.stream().map(Part::file).toList(),
                    false,
                    null,
                    environment.clock().millis(),
                    host.id(),
                    ReplayProgress.queued(0, Set.of(), Set.of()),
                    Replay.Status.RUNNING);
            try {
                return Optional.of(replay.with(
                        ReplayPlan.of(replay, environment.context(latest).asOtherNode(theirs))
                                .queued()));
            } catch (PenstockException e) {
                LoggerFactory.getLogger(RepairStarter.class)
                        .info("{} cannot run on {}: {}", replay.statement(), host.name(), e.getMessage());
            }
        }
        return Optional.empty();
    }
}
