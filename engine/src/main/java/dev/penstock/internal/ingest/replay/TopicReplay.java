package dev.penstock.internal.ingest.replay;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import dev.penstock.internal.ingest.block.BlockBudget;
import dev.penstock.internal.ingest.block.OpenBlock;
import dev.penstock.internal.ingest.block.VersionedPipeline;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.deadletter.DeadLetterOffsets;
import dev.penstock.internal.ingest.position.PositionCommit;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.replay.ReplayInput;
import dev.penstock.internal.table.replay.ReplayWriter;
import dev.penstock.internal.table.write.ViewPipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the topics of a Kafka table again. */
public final class TopicReplay implements ReplayInput {
    private static final int MOST_THREADS = 8;

    private final KafkaTable table;
    private final KafkaCluster broker;
    private final QueryEnvironment environment;
    private final ReplayOffsetRanges extent;
    private final DeadLetterOffsets letters;
    private final List<RangeReplayer> threads;

    private @Nullable TopicMetadata metadata;

    /** It closes the broker. */
    public TopicReplay(
            ViewPipeline views,
            KafkaCluster broker,
            BlockBudget budget,
            ReplayOffsetRanges extent,
            QueryContext context) {
        this.table = KafkaStorage.table(views.table(), context);
        this.broker = broker;
        this.environment = context.environment();
        this.extent = extent;
        this.letters = new DeadLetterOffsets(views.table());
        VersionedPipeline pipeline = VersionedPipeline.of(views, context);
        this.threads = Stream.generate(() -> new RangeReplayer(
                        table, new OpenBlock(table, pipeline, budget, context), broker.reader(), letters))
                .limit(Math.min(MOST_THREADS, environment.workers().parallelism()))
                .toList();
    }

    /** As the last {@link #backlog} saw the topics. */
    public TopicMetadata metadata() {
        return requireNonNull(metadata);
    }

    public Set<String> compactedTopics() {
        return KafkaCluster.await(broker.compactedTopics(metadata().topicIds().keySet()));
    }

    @Override
    public Optional<Backlog> backlog(Replay replay) {
        if (metadata == null) {
            storeMissingPositions();
        }
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            // Asked after the positions were read, so that it reaches at least as far as they do.
            metadata = KafkaCluster.await(broker.metadata()).requireComplete();
            letters.update(environment.context(pin.snapshot()));
            List<RangeReplayer.Unread> unread = new ArrayList<>();
            for (Map.Entry<PartitionId, ReplayOffsetRanges.Wanted> each :
                    extent.in(table, metadata, pin.snapshot()).entrySet()) {
                TopicOffset end = each.getValue().end();
                TopicOffset from = replay.progress().offsetOf(RangeReplayer.progressKey(table, each.getKey()));
                if (from.offset() > end.offset() || !from.isInTopic(end.topicId())) {
                    return Optional.empty();
                }
                if (from.offset() < end.offset()) {
                    unread.add(unread(each.getKey(), from.offset(), each.getValue()));
                }
            }
            return Optional.of(new UnreadPartitions(unread));
        }
    }

    /** A table that has read nothing yet may still start in mid-topic, where its group's offsets are. */
    private void storeMissingPositions() {
        TopicMetadata topics = KafkaCluster.await(broker.metadata()).requireComplete();
        PositionCommit change = new PositionCommit(environment, table, topics);
        Set<PartitionId> missing = topics.partitions().stream()
                .filter(partition -> change.position(partition).isEmpty())
                .collect(Collectors.toSet());
        if (!missing.isEmpty()) {
            change.adopt(missing, KafkaCluster.await(broker.groupOffsets()));
            Committer.require(change.commit());
        }
    }

    private RangeReplayer.Unread unread(PartitionId partition, long from, ReplayOffsetRanges.Wanted wanted) {
        long to = wanted.end().offset();
        // All of a deleted topic is gone.
        TopicMetadata.Range held = metadata().ranges().getOrDefault(partition, new TopicMetadata.Range(to, to));
        if (to > held.end() || !wanted.end().isInTopic(metadata().topicIds().getOrDefault(partition.topic(), ""))) {
            throw extent.notInTopic(table, partition);
        }
        long start = Math.max(from, Math.min(held.start(), to));
        return new RangeReplayer.Unread(
                partition,
                from,
                start > from ? List.of(partition.offsets(table.table().name(), from, start - 1)) : List.of(),
                wanted.offsets().subRangeSet(Range.closedOpen(start, to)).asRanges().stream()
                        .map(range -> new TopicMetadata.Range(range.lowerEndpoint(), range.upperEndpoint()))
                        .toList(),
                wanted.end());
    }

    @Override
    public boolean isExhausted(ReplayProgress progress, Snapshot latest) {
        return extent.in(table, metadata(), latest).entrySet().stream().allMatch(each -> {
            TopicOffset read = progress.offsetOf(RangeReplayer.progressKey(table, each.getKey()));
            TopicOffset end = each.getValue().end();
            return read.offset() == end.offset() && read.isInTopic(end.topicId());
        });
    }

    @Override
    public void close() {
        try (broker) {
            threads.forEach(RangeReplayer::close);
        }
    }

    private final class UnreadPartitions implements Backlog {
        private final List<RangeReplayer.Unread> partitions;

        UnreadPartitions(List<RangeReplayer.Unread> partitions) {
            this.partitions = partitions;
        }

        @Override
        public long size() {
            return partitions.stream()
                    .flatMap(unread -> unread.ranges().stream())
                    .mapToLong(range -> range.end() - range.start())
                    .sum();
        }

        @Override
        public List<OffsetRange> gaps() {
            return partitions.stream().flatMap(unread -> unread.gaps().stream()).toList();
        }

        @Override
        public void read(ReplayWriter writer) {
            Queue<RangeReplayer.Unread> left = new ConcurrentLinkedQueue<>(partitions);
            int count = Math.min(threads.size(), partitions.size());
            ReplayWriter each = count < environment.workers().parallelism() ? writer : writer.withoutWorkers();
            environment.workers().forEach(count, thread -> threads.get(thread).read(left, each));
        }
    }
}
