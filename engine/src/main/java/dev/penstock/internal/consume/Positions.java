package dev.penstock.internal.consume;

import static dev.penstock.internal.error.ErrorCode.NETWORK_ERROR;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.GroupOffset;
import dev.penstock.internal.log.Member;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.table.KafkaTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Settles where partitions start, between the store's positions and Kafka's group offsets. Ours carry the store's id as
 * their metadata. In classic mode one without it was set by someone else, such as a reset with Kafka's tools, and wins.
 * In Keeper mode the group's offset is read only where there is no position yet.
 */
final class Positions {
    private final Node node;
    private final KafkaTable table;
    private final String classicMark;
    private final String mark;

    Positions(Node node, KafkaTable table) {
        this.node = node;
        this.table = table;
        this.classicMark = "penstock:" + node.latest().head().store();
        this.mark = table.isClassic() ? classicMark : classicMark + ":keeper";
    }

    /** Empty if another owner moved a position meanwhile. */
    List<Claim> claim(Set<TopicPart> partitions, Survey survey, Member member) {
        node.committer().settle();
        // Our versions are read first: an owner that commits after Kafka's offsets were read then fails the check.
        Snapshot before = node.latest();
        Map<TopicPart, GroupOffset> groupOffsets = member.committed(partitions);
        Map<Key<Position>, Position> adopted = new HashMap<>();
        for (TopicPart partition : partitions) {
            Optional<Position> ours = before.get(key(survey, partition));
            GroupOffset theirs = groupOffsets.get(partition);
            if (ours.isEmpty()
                    || (table.isClassic()
                            && theirs != null
                            && !theirs.metadata().equals(mark))) {
                long offset =
                        theirs == null ? range(survey, partition).start() : start(theirs, partition, survey, before);
                adopted.put(
                        key(survey, partition),
                        new Position(
                                offset,
                                topicId(survey, partition),
                                ours.map(Position::rowsRead).orElse(0L)));
            }
        }
        Optional<Snapshot> after = node.commit(
                transaction -> adopted.forEach((key, position) -> transaction.put(key, before.version(key), position)));
        if (after.isEmpty()) {
            return List.of();
        }
        List<Claim> claims = partitions.stream()
                .map(partition -> claim(partition, survey, after.get()))
                .toList();
        // Nothing is read before Kafka has our mark. Otherwise the same offset would be adopted again after a crash.
        announce(claims.stream().filter(Claim::isReading).toList(), member);
        claims.forEach(claim -> member.seek(claim.partition(), claim.nextOffset()));
        return claims;
    }

    /** The group's offset may lag behind a classic table that this one takes over from. */
    private long start(GroupOffset theirs, TopicPart partition, Survey survey, Snapshot snapshot) {
        return snapshot.get(Key.groupPositions(survey.clusterId(), table.group())
                        .child(partition.topic())
                        .child(partition.number()))
                .filter(classic -> theirs.metadata().equals(classicMark)
                        && classic.topicId().equals(topicId(survey, partition)))
                .map(Position::offset)
                .orElse(theirs.offset());
    }

    private Claim claim(TopicPart partition, Survey survey, Snapshot snapshot) {
        Claim claim = new Claim(
                partition, key(survey, partition), snapshot, node.clock().instant());
        if (!claim.committed().topicId().equals(topicId(survey, partition))) {
            claim.block(
                    claim.nextOffset(),
                    "The topic has been created again, so the offset no longer means what it did. To read the new topic, "
                            + claim.resetAdvice("--to-earliest"));
        }
        return claim;
    }

    /** Tells Kafka the committed positions. */
    void announce(List<Claim> claims, Member member) {
        if (!claims.isEmpty()) {
            member.commit(claims.stream()
                    .collect(Collectors.toMap(
                            Claim::partition,
                            claim -> new GroupOffset(claim.committed().offset(), mark))));
            claims.forEach(Claim::announced);
        }
    }

    private Key<Position> key(Survey survey, TopicPart partition) {
        return table.positionKey(survey.clusterId(), partition.topic(), partition.number());
    }

    private static String topicId(Survey survey, TopicPart partition) {
        range(survey, partition);
        return requireNonNull(survey.topicIds().get(partition.topic()));
    }

    private static Survey.Range range(Survey survey, TopicPart partition) {
        Survey.Range range = survey.ranges().get(partition);
        if (range == null) {
            throw new PenstockException(NETWORK_ERROR, "Kafka assigned " + partition + ", but does not describe it");
        }
        return range;
    }
}
