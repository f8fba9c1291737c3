package dev.penstock.internal.meta.catalog;

import com.google.common.collect.ImmutableMap;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * How far a replay has read. It is committed together with the parts that the rows became.
 *
 * @param offsets the next to read, for each partition of each Kafka table
 * @param parts by the id of each stored table that it reads
 * @param gaps the messages that retention had taken before they could be read
 */
public record ReplayProgress(
        Attempt attempt,
        Map<String, TopicOffset> offsets,
        Map<UUID, PartsRead> parts,
        List<OffsetRange> gaps,
        Counts counts) {

    /**
     * A replay starts again from nothing when its tables or views change, or what it has read does.
     *
     * @param definitions a digest of those tables and views. It is empty while the replay waits for its turn
     * @param inputs the ids under which what it reads is locked
     * @param targets the tables that get its parts
     */
    public record Attempt(int number, String definitions, Set<UUID> inputs, Set<UUID> targets, long startMillis) {
        /** The tables that may have hidden parts of this replay. No other replay writes to them meanwhile. */
        public Set<UUID> heldTargets() {
            return definitions.isEmpty() ? Set.of() : targets;
        }
    }

    /** The parts that begin at a block number up to the last. The digest of their ids tells whether they are still the same. */
    public record PartsRead(long lastBlock, long digest) {
        public static final PartsRead NONE = new PartsRead(0, 0);

        public PartsRead with(List<Part> more) {
            return new PartsRead(
                    more.stream().mapToLong(Part::firstBlock).reduce(lastBlock, Math::max),
                    more.stream()
                            .map(Part::id)
                            .mapToLong(UUID::getLeastSignificantBits)
                            .reduce(digest, Long::sum));
        }
    }

    /** In offsets of topics and rows of tables. The skipped are the messages that did not decode. */
    public record Counts(long done, long total, long skipped) {
        public double share() {
            return Math.min(1, (double) done / Math.max(1, total));
        }
    }

    /** Of a replay that waits for its turn, after so many attempts. */
    public static ReplayProgress queued(int attempts, Set<UUID> inputs, Set<UUID> targets) {
        return starting(new Attempt(attempts, "", inputs, targets, 0));
    }

    public static ReplayProgress starting(Attempt attempt) {
        return new ReplayProgress(attempt, Map.of(), Map.of(), List.of(), new Counts(0, 0, 0));
    }

    public TopicOffset offsetOf(String partition) {
        return offsets.getOrDefault(partition, new TopicOffset(0, ""));
    }

    public PartsRead partsOf(UUID table) {
        return parts.getOrDefault(table, PartsRead.NONE);
    }

    public ReplayProgress withOffset(String partition, TopicOffset next) {
        return new ReplayProgress(attempt, with(offsets, partition, next), parts, gaps, counts);
    }

    public ReplayProgress withParts(UUID table, PartsRead read) {
        return new ReplayProgress(attempt, offsets, with(parts, table, read), gaps, counts);
    }

    public ReplayProgress withGaps(List<OffsetRange> more) {
        return new ReplayProgress(
                attempt,
                offsets,
                parts,
                Stream.concat(gaps.stream(), more.stream()).toList(),
                counts);
    }

    public ReplayProgress counting(long done, long total, long skipped) {
        return new ReplayProgress(
                attempt, offsets, parts, gaps, new Counts(counts.done() + done, total, counts.skipped() + skipped));
    }

    private static <K, V> Map<K, V> with(Map<K, V> map, K key, V value) {
        return ImmutableMap.<K, V>builder().putAll(map).put(key, value).buildKeepingLast();
    }
}
