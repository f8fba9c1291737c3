package dev.penstock.internal.ingest.consume;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.OffsetRange;
import dev.penstock.internal.meta.catalog.PartitionPosition;
import dev.penstock.internal.meta.catalog.Replay;
import dev.penstock.internal.meta.catalog.ReplayProgress;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.TopicOffset;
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
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the topics of a Kafka table again, up to the positions of its consumers. */
public final class TopicReplay implements ReplayInput {
    private static final int MOST_THREADS = 8;

    private final KafkaTable table;
    private final KafkaCluster broker;
    private final QueryEnvironment environment;
    private final boolean readsSkipped;
    private final LetteredOffsets letters;
    private final List<RangeReplayer> threads;

    private @Nullable TopicMetadata metadata;

    /**
     * It closes the broker.
     *
     * @param readsSkipped whether it also reads what the consumers have passed over
     */
    public TopicReplay(
            ViewPipeline views, KafkaCluster broker, BlockBudget budget, boolean readsSkipped, QueryContext context) {
        this.table = KafkaStorage.table(views.table(), context);
        this.broker = broker;
        this.environment = context.environment();
        this.readsSkipped = readsSkipped;
        this.letters = new LetteredOffsets(views.table());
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
            for (Map.Entry<PartitionId, PartitionPosition> each :
                    positions(pin.snapshot()).entrySet()) {
                PartitionPosition position = each.getValue();
                TopicOffset from = replay.progress().offsetOf(RangeReplayer.progressKey(table, each.getKey()));
                if (from.offset() > position.offset() || !from.isInTopic(position.topicId())) {
                    return Optional.empty();
                }
                if (from.offset() < position.offset()) {
                    unread.add(unread(each.getKey(), from.offset(), position, pin.snapshot()));
                }
            }
            return Optional.of(new UnreadPartitions(unread));
        }
    }

    /** A table that has read nothing yet may still start in mid-topic, where its group's offsets are. */
    private void storeMissingPositions() {
        TopicMetadata topics = KafkaCluster.await(broker.metadata()).requireComplete();
        PositionChange change = new PositionChange(environment, table, topics);
        Set<PartitionId> missing = topics.partitions().stream()
                .filter(partition -> change.position(partition).isEmpty())
                .collect(Collectors.toSet());
        if (!missing.isEmpty()) {
            change.adopt(missing, KafkaCluster.await(broker.groupOffsets()));
            Committer.require(change.commit());
        }
    }

    private RangeReplayer.Unread unread(
            PartitionId partition, long from, PartitionPosition position, Snapshot snapshot) {
        long to = position.offset();
        // All of a deleted topic is gone.
        TopicMetadata.Range held = metadata().ranges().getOrDefault(partition, new TopicMetadata.Range(to, to));
        if (to > held.end() || !position.isInTopic(metadata().topicIds().getOrDefault(partition.topic(), ""))) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The position of %s in %s is not in the topic as it is now. Move it with SYSTEM SEEK KAFKA first"
                            .formatted(table.table().name(), partition));
        }
        long start = Math.max(from, Math.min(held.start(), to));
        RangeSet<Long> wanted = TreeRangeSet.create(List.of(Range.closedOpen(start, to)));
        if (!readsSkipped) {
            snapshot.get(StoreKey.skipped(metadata().positionKey(table, partition)))
                    .ifPresent(skipped -> wanted.removeAll(skipped.ranges()));
        }
        return new RangeReplayer.Unread(
                partition,
                from,
                start > from ? List.of(partition.offsets(table.table().name(), from, start - 1)) : List.of(),
                wanted.asRanges().stream()
                        .map(range -> new TopicMetadata.Range(range.lowerEndpoint(), range.upperEndpoint()))
                        .toList(),
                new TopicOffset(to, position.topicId()));
    }

    /** They come from the store, since a consumer may have read a partition that is newer than the metadata. */
    private Map<PartitionId, PartitionPosition> positions(Snapshot snapshot) {
        Map<PartitionId, PartitionPosition> positions = new TreeMap<>();
        snapshot.below(table.positions(metadata().clusterId())).forEach((key, position) -> {
            List<String> names = Lists.reverse(key.names());
            if (table.reads(names.get(1))) {
                positions.put(new PartitionId(names.get(1), Integer.parseInt(names.get(0))), position);
            }
        });
        return positions;
    }

    @Override
    public boolean isExhausted(ReplayProgress progress, Snapshot latest) {
        return positions(latest).entrySet().stream().allMatch(each -> {
            TopicOffset read = progress.offsetOf(RangeReplayer.progressKey(table, each.getKey()));
            return read.offset() == each.getValue().offset()
                    && read.isInTopic(each.getValue().topicId());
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
            environment
                    .workers()
                    .forEach(
                            Math.min(threads.size(), partitions.size()),
                            thread -> threads.get(thread).read(left, writer));
        }
    }
}
