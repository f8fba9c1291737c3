package dev.penstock.internal.consume;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.log.GroupOffset;
import dev.penstock.internal.log.Member;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.table.KafkaTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Settles where partitions start, between the store's positions and Kafka's group offsets. Ours carry the store's id as
 * their metadata. In classic mode one without it was set by someone else, such as a reset with Kafka's tools, and wins.
 * In Keeper mode the group's offset is read only where there is no position yet. After a RESTORE the store wins once, in both modes.
 */
public final class Positions {
    private final Node node;
    private final KafkaTable table;
    private final String classicMark;
    private final String mark;
    private volatile boolean sawNoPartition;

    public Positions(Node node, KafkaTable table) {
        this.node = node;
        this.table = table;
        this.classicMark = "penstock:" + node.latest().head().store();
        this.mark = table.isClassic() ? classicMark : classicMark + ":keeper";
    }

    /** Empty if another owner moved a position meanwhile. */
    List<Claim> claim(Set<TopicPart> partitions, Survey survey, Member member) {
        node.committer().settle();
        // Our versions are read first: an owner that commits after Kafka's offsets were read then fails the check.
        Relocation relocation = new Relocation(node, table, survey);
        Set<TopicPart> settled = resolvesLatest(relocation, survey) || isRestored(relocation, survey)
                ? survey.ranges().keySet()
                : partitions;
        adopt(settled, member.committed(settled), survey, relocation);
        for (TopicPart partition : table.acceptsGaps() ? partitions : Set.<TopicPart>of()) {
            if (relocation
                    .position(partition)
                    .filter(position -> relocation.isInvalid(partition, position))
                    .isPresent()) {
                relocation.move(partition, survey.range(partition).start(), "retention", null);
            }
        }
        Optional<Snapshot> after = relocation.commit();
        if (after.isEmpty()) {
            return List.of();
        }
        List<Claim> claims = partitions.stream()
                .map(partition -> new Claim(
                        table.table().name(),
                        partition,
                        relocation.key(partition),
                        after.get(),
                        node.clock().instant()))
                .toList();
        claims.stream().filter(claim -> claim.missesNewTopic(survey.topicIds())).forEach(Claim::blockAtNewTopic);
        // Nothing is read before Kafka has our mark. Otherwise the same offset would be adopted again after a crash.
        announce(claims.stream().filter(Claim::isReading).toList(), member);
        claims.forEach(claim -> member.seek(claim.partition(), claim.nextOffset()));
        return claims;
    }

    /** Resolves {@code latest} now, if it is still to be resolved, so that what is produced from now on is read. */
    public void saveStart(Broker broker) {
        Survey survey = Broker.await(broker.survey());
        notice(survey);
        Relocation relocation = new Relocation(node, table, survey);
        if (resolvesLatest(relocation, survey)) {
            adopt(survey.ranges().keySet(), Broker.await(broker.groupOffsets()), survey, relocation);
            relocation.commit();
        }
    }

    /** All that a topic holds which appears later was produced after the table began to read. */
    void notice(Survey survey) {
        if (survey.ranges().isEmpty()) {
            sawNoPartition = true;
        }
    }

    /** It is resolved once, for all partitions together. Those that are added later start at their beginning. */
    private boolean resolvesLatest(Relocation relocation, Survey survey) {
        return table.startsAtLatest()
                && !sawNoPartition
                && survey.ranges().keySet().stream()
                        .allMatch(partition -> relocation.position(partition).isEmpty());
    }

    /** That too is settled for all partitions together: one that the backup lacks has no rows, whoever has read it since. */
    private static boolean isRestored(Relocation relocation, Survey survey) {
        return survey.ranges().keySet().stream()
                .flatMap(partition -> relocation.position(partition).stream())
                .anyMatch(Position::isRestored);
    }

    /** Gives each partition the position that it would start from now. */
    void adopt(
            Set<TopicPart> partitions, Map<TopicPart, GroupOffset> groupOffsets, Survey survey, Relocation relocation) {
        boolean atLatest = resolvesLatest(relocation, survey);
        boolean restored = isRestored(relocation, survey);
        for (TopicPart partition : partitions) {
            Optional<Position> ours = relocation.position(partition);
            GroupOffset theirs = groupOffsets.get(partition);
            if (ours.map(Position::isRestored).orElse(restored)) {
                relocation.overrule(partition, theirs != null && isForeign(theirs) ? theirs.offset() : null);
            } else if (theirs == null && ours.isEmpty()) {
                Survey.Range range = survey.range(partition);
                relocation.move(partition, atLatest ? range.end() : range.start(), "", null);
            } else if (theirs != null) {
                long start = start(theirs, partition, survey, relocation.before());
                if (ours.map(position -> wins(theirs, position) || isBehindClassicTable(theirs, start, position))
                        .orElse(true)) {
                    relocation.move(partition, start, "group_offset", null);
                }
            }
        }
    }

    private boolean wins(GroupOffset theirs, Position ours) {
        return table.isClassic() && isForeign(theirs) && !ours.overrules(theirs.offset());
    }

    /** While a cluster changes to Keeper mode node by node, a partition may come back from a node that has not. */
    private boolean isBehindClassicTable(GroupOffset theirs, long start, Position ours) {
        return !table.isClassic()
                && theirs.metadata().equals(classicMark)
                && start > ours.offset()
                && ours.overruled() == null;
    }

    /** Whether someone other than this table has set it. */
    boolean isForeign(GroupOffset offset) {
        return !offset.metadata().equals(mark);
    }

    /** The group's offset may lag behind a classic table that this one takes over from. */
    private long start(GroupOffset theirs, TopicPart partition, Survey survey, Snapshot snapshot) {
        return snapshot.get(Key.groupPositions(survey.clusterId(), table.group())
                        .child(partition.topic())
                        .child(partition.number()))
                .filter(classic -> theirs.metadata().equals(classicMark)
                        && classic.topicId().equals(survey.topicId(partition)))
                .map(Position::offset)
                .orElse(theirs.offset());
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
}
