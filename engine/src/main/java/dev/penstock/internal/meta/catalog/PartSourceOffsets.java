package dev.penstock.internal.meta.catalog;

import dev.penstock.internal.meta.catalog.position.OffsetRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The messages that gave a part its rows, exactly, so that the part could be computed again if it were lost.
 *
 * <p>One commit may write several parts to a partition, and nobody knows which message went to which. So the first of them
 * stands for all of the commit's messages, and the balance tells whether the others are here too.
 *
 * @param messages those of each Kafka partition are in ascending order
 * @param rowCount as the rows were first written, before any merge
 * @param balance the parts of one commit have random values that add up to 0
 */
public record PartSourceOffsets(List<Messages> messages, long rowCount, long balance) {
    public static final PartSourceOffsets NONE = new PartSourceOffsets(List.of(), 0, 0);

    /** Bounds the size of an entry. Ranges that touch count as one. */
    private static final int MOST_RANGES = 1000;

    /** The route is a digest of the definitions that led from the Kafka table to the part's table. */
    public record Messages(OffsetRange offsets, String topicId, String route) {}

    /** For one of the parts that a consumer's commit adds. */
    public static PartSourceOffsets of(Part part, List<Part> committed, List<Messages> messages) {
        List<Part> siblings = committed.stream()
                .filter(other ->
                        other.table().equals(part.table()) && other.partition().equals(part.partition()))
                .toList();
        return siblings.get(0).id().equals(part.id())
                ? new PartSourceOffsets(
                        messages,
                        part.rowCount(),
                        -siblings.stream()
                                .skip(1)
                                .mapToLong(PartSourceOffsets::weight)
                                .sum())
                : new PartSourceOffsets(List.of(), part.rowCount(), weight(part));
    }

    private static long weight(Part part) {
        return part.id().getLeastSignificantBits();
    }

    /** For some parts of one partition together, oldest first. Empty if they cannot be computed again in one go. */
    public static Optional<PartSourceOffsets> of(List<Part> parts, Snapshot snapshot) {
        Optional<PartSourceOffsets> all = Optional.of(NONE);
        for (Part part : parts) {
            all = all.flatMap(earlier -> earlier.followedBy(part, snapshot));
        }
        return all;
    }

    /** Empty if the part's rows came from elsewhere, or from messages that were read again, or by other views. */
    public Optional<PartSourceOffsets> followedBy(Part part, Snapshot snapshot) {
        return snapshot.get(StoreKey.underReplicated(part.file()))
                .map(UnderReplicatedPart::streamed)
                .flatMap(this::followedBy);
    }

    private Optional<PartSourceOffsets> followedBy(PartSourceOffsets later) {
        List<Messages> all = new ArrayList<>(messages);
        for (Messages next : later.messages) {
            int place = all.size() - 1;
            while (place >= 0 && !all.get(place).offsets.source().equals(next.offsets.source())) {
                place--;
            }
            Messages last = place < 0 ? null : all.get(place);
            if (last != null
                    && (next.offsets.first() <= last.offsets.last()
                            || !next.topicId.equals(last.topicId)
                            || !next.route.equals(last.route))) {
                return Optional.empty();
            }
            if (last != null && next.offsets.first() == last.offsets.last() + 1) {
                OffsetRange both = new OffsetRange(last.offsets.source(), last.offsets.first(), next.offsets.last());
                all.set(place, new Messages(both, last.topicId, last.route));
            } else {
                all.add(next);
            }
        }
        return Optional.of(new PartSourceOffsets(all, rowCount + later.rowCount, balance + later.balance))
                .filter(unused -> all.size() <= MOST_RANGES);
    }

    /** Whether no other part of the partition has rows from the same commits. */
    public boolean isWhole() {
        return balance == 0;
    }

    public boolean overlaps(OffsetRange range) {
        return messages.stream().map(Messages::offsets).anyMatch(range::overlaps);
    }
}
