package dev.penstock.internal.command.replay;

import dev.penstock.internal.ingest.replay.ReplayOffsetRanges;
import dev.penstock.internal.ingest.replay.TopicReplay;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.TableLineage;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.replay.PartsReplay;
import dev.penstock.internal.table.replay.ReplayInput;
import dev.penstock.internal.table.write.ViewPipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The open inputs of one plan, and the checks that they allow the replay. */
final class ReplayInputs implements AutoCloseable {
    /** Opens the topics of the Kafka table that a pipeline starts at. */
    interface Topics {
        TopicReplay open(ViewPipeline pipeline, ReplayOffsetRanges extent, QueryContext context);
    }

    private final ReplayPlan plan;
    private final List<ReplayInput> all = new ArrayList<>();
    private final List<TopicReplay> topics = new ArrayList<>();
    private boolean hasCheckedCompaction;

    ReplayInputs(Replay replay, ReplayPlan plan, Topics opener) {
        this.plan = plan;
        QueryContext context = plan.context();
        boolean readsSkipped = replay.kind() == Replay.Kind.POPULATE
                || plan.targets().stream()
                        .anyMatch(table ->
                                TableLineage.of(table.id(), context.snapshot()).populated());
        ReplayOffsetRanges extent = replay.kind() == Replay.Kind.REPAIR
                ? new ReplayOffsetRanges.Behind(
                        LostPartRepair.of(replay, context.snapshot()).streamed())
                : new ReplayOffsetRanges.UpToPositions(readsSkipped);
        try {
            for (ViewPipeline input : plan.inputs()) {
                if (plan.kafka(input).isPresent()) {
                    TopicReplay topic = opener.open(input, extent, context);
                    topics.add(topic);
                    all.add(topic);
                } else {
                    String replaced = input.table().equals(plan.table()) ? replay.partition() : null;
                    all.add(new PartsReplay(
                            input, part -> !part.partition().id().equals(replaced), context.environment()));
                }
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    ReplayPlan plan() {
        return plan;
    }

    /** Empty if the replay must start again. */
    Optional<List<ReplayInput.Backlog>> backlogs(Replay replay) {
        List<ReplayInput.Backlog> backlogs =
                all.stream().flatMap(input -> input.backlog(replay).stream()).toList();
        requireNoCompaction(replay);
        return Optional.of(backlogs).filter(unused -> backlogs.size() == all.size());
    }

    boolean areExhausted(ReplayProgress progress, Snapshot latest) {
        return all.stream().allMatch(input -> input.isExhausted(progress, latest));
    }

    /** Refuses a replay that would lose or repeat rows. The gaps of the backlogs count as if it had read them. */
    void check(Replay replay, List<ReplayInput.Backlog> backlogs, Snapshot latest) {
        List<OffsetRange> gaps = Stream.concat(
                        replay.progress().gaps().stream(),
                        backlogs.stream().flatMap(backlog -> backlog.gaps().stream()))
                .toList();
        if (replay.kind() == Replay.Kind.REPAIR) {
            LostPartRepair.of(replay, latest).requireNoGap(gaps);
            return;
        }
        new ReplayReplicaChecks(replay, plan, latest).requireSameTables();
        if (replay.kind() == Replay.Kind.REBUILD && !replay.forced()) {
            Map<String, String> topicIds = new HashMap<>();
            topics.forEach(topic -> topic.metadata()
                    .partitions()
                    .forEach(partition -> topicIds.put(
                            TopicOffset.key(partition.topic(), partition.number()),
                            topic.metadata().topicId(partition))));

            new RebuildChecks(replay, plan, latest, topicIds, gaps).requireNoLoss();
        }
    }

    /** Compaction leaves no trace in the offsets, so only a topic's settings can tell. */
    private void requireNoCompaction(Replay replay) {
        if (!hasCheckedCompaction && replay.kind() != Replay.Kind.POPULATE && !replay.forced()) {
            topics.stream()
                    .flatMap(topic -> topic.compactedTopics().stream())
                    .findFirst()
                    .ifPresent(topic -> {
                        String cause = "topic " + topic + " is compacted, and may have lost messages";
                        throw replay.kind() == Replay.Kind.REPAIR
                                ? LostPartRepair.refusal(cause)
                                : RebuildChecks.refusal(replay, cause);
                    });
        }
        hasCheckedCompaction = true;
    }

    @Override
    public void close() {
        all.forEach(ReplayInput::close);
    }
}
