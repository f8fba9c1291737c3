package dev.penstock.internal.consume;

import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.log.GroupOffset;
import dev.penstock.internal.log.Member;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.node.QueryEnvironment;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.topic.Starts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Stores the positions at which partitions start, and commits the stored positions to Kafka as the group's offsets. */
public final class Positions {
    private final QueryEnvironment environment;
    private final KafkaTable table;
    private final String mark;

    public Positions(QueryEnvironment environment, KafkaTable table) {
        this.environment = environment;
        this.table = table;
        this.mark = Starts.mark(table, environment.transactions().latest());
    }

    /** Empty if another owner moved a position meanwhile. */
    List<Claim> claim(Set<TopicPart> partitions, Survey metadata, Member member) {
        environment.transactions().settle();
        // Our versions are read first: an owner that commits after Kafka's offsets were read then fails the check.
        Relocation change = new Relocation(environment, table, metadata);
        Set<TopicPart> settled =
                change.starts().resolvesLatest() || change.starts().isRestored() ? metadata.partitions() : partitions;
        change.adopt(settled, member.committed(settled));
        for (TopicPart partition : table.acceptsGaps() ? partitions : Set.<TopicPart>of()) {
            if (change.position(partition)
                    .filter(position -> metadata.invalidates(partition, position))
                    .isPresent()) {
                change.move(partition, metadata.range(partition).start(), "retention", null);
            }
        }
        partitions.forEach(change::complete);
        Optional<Snapshot> after = change.commit();
        if (after.isEmpty()) {
            return List.of();
        }
        List<Claim> claims = partitions.stream()
                .map(partition -> new Claim(
                        table.table().name(), partition, change.key(partition), after.get(), environment.clock()))
                .toList();
        claims.forEach(claim -> claim.resumeBlockage(metadata.range(claim.partition())));
        claims.stream()
                .filter(claim -> claim.missesNewTopic(metadata.topicIds()))
                .forEach(Claim::blockAtNewTopic);
        // Nothing is read before Kafka has our own offset. Otherwise an offset that someone else had set would be
        // adopted again after a crash.
        announce(claims.stream().filter(Claim::isReading).toList(), member);
        claims.forEach(claim -> claim.seek(member));
        return claims;
    }

    /** Resolves {@code latest} now, if it is still to be resolved, so that what is produced from now on is read. */
    public void saveStart(Broker broker) {
        saveStart(Broker.await(broker.survey()), () -> Broker.await(broker.groupOffsets()));
    }

    /**
     * While no topic exists, {@code latest} is resolved to nothing, so that a topic that appears is read from its
     * start.
     */
    void notice(Survey metadata) {
        if (metadata.partitions().isEmpty()) {
            saveStart(metadata, Map::of);
        }
    }

    private void saveStart(Survey metadata, Supplier<Map<TopicPart, GroupOffset>> groupOffsets) {
        Relocation change = new Relocation(environment, table, metadata);
        if (change.starts().resolvesLatest()) {
            change.adopt(metadata.partitions(), groupOffsets.get());
            change.commit();
        }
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
