package dev.penstock.internal.consume;

import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.consume.ConsumerStatus.PartitionStatus;
import dev.penstock.internal.consume.ConsumerStatus.State;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.log.Member;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicAccessException;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.node.QueryEnvironment;
import dev.penstock.internal.node.Transactions;
import dev.penstock.internal.table.KafkaTable;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that the group has assigned to one consumer. A partition is claimed once the consumer has read its
 * position from the store, and only claimed partitions are fetched.
 */
final class Claims {
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private final Transactions transactions;
    private final InstantSource clock;
    private final KafkaTable table;
    private final Broker broker;
    private final Positions positions;
    private final Statistics statistics;
    private final Countdown announcePause;
    private final Countdown claimPause;
    private final AtomicReference<@Nullable Survey> news = new AtomicReference<>();
    private final Set<TopicPart> assigned = new TreeSet<>();
    private final Map<TopicPart, Claim> claims = new TreeMap<>();

    /** The last claim on each partition. It outlives a drop, for the partition's status and its isolated message. */
    private final Map<TopicPart, Claim> lastClaims = new HashMap<>();

    /** The topics that Kafka has refused, until a claim on them succeeds. */
    private final Set<String> denied = new HashSet<>();

    private @Nullable Survey lastSurvey;
    private Instant assignedAt = Instant.EPOCH;
    private boolean metGap;

    Claims(QueryEnvironment environment, KafkaTable table, Broker broker, Positions positions, Statistics statistics) {
        this.transactions = environment.transactions();
        this.clock = environment.clock();
        this.table = table;
        this.broker = broker;
        this.positions = positions;
        this.statistics = statistics;
        this.announcePause = new Countdown(clock);
        this.claimPause = new Countdown(clock);
    }

    /** Any thread may call this. */
    void notice(Survey metadata) {
        news.set(metadata);
    }

    void assign(Collection<TopicPart> partitions) {
        assigned.addAll(partitions);
        assignedAt = clock.instant();
        statistics.assigned(assigned);
    }

    void unassign() {
        assigned.clear();
    }

    /** The partitions stay assigned, and are claimed anew from what the store holds. */
    void drop() {
        claims.clear();
    }

    /**
     * Whether the consumer must drop its open block and read its positions from the store again. It must when a SEEK, a
     * SKIP or another owner has moved a position. It also must when fresh metadata shows that a topic was created
     * again, that the broker now gives topic ids, or that a blocked partition may jump over a gap.
     */
    boolean areOutdated() {
        Snapshot latest = transactions.latest();
        boolean asks = metGap && !hasUncommitted();
        Survey metadata = asks ? Broker.await(broker.survey()) : news.getAndSet(null);
        metGap &= !asks;
        if (metadata != null) {
            lastSurvey = metadata;
            positions.notice(metadata);
        }
        return claims.values().stream()
                .anyMatch(claim -> claim.isVoidIn(latest) || (metadata != null && isOutdated(claim, metadata)));
    }

    private boolean isOutdated(Claim claim, Survey metadata) {
        Survey.Range range = metadata.ranges().get(claim.partition());
        return claim.missesNewTopic(metadata.topicIds())
                || claim.committed()
                        .lacksTopicId(metadata.topicIds()
                                .getOrDefault(claim.partition().topic(), ""))
                || (table.acceptsGaps() && !claim.isReading() && range != null && claim.nextOffset() < range.start());
    }

    /** Claims the partitions that have no claim, and returns whether there were any. */
    boolean claimAssigned(Member member) {
        Set<TopicPart> unclaimed = assigned.stream()
                .filter(partition ->
                        !claims.containsKey(partition) && (claimPause.isOver() || obstacle(partition) == null))
                .collect(Collectors.toCollection(TreeSet::new));
        if (unclaimed.isEmpty()) {
            return false;
        }
        Survey metadata = Broker.await(broker.survey());
        lastSurvey = metadata;
        claimPause.start(RETRY_PAUSE);
        deny(metadata.denied());
        // Each topic that was refused is tried alone, so that another refusal holds up no other topic.
        unclaimed.stream()
                .filter(partition -> !metadata.leaderless().contains(partition)
                        && !metadata.denied().contains(partition.topic()))
                .collect(Collectors.groupingBy(
                        partition -> denied.contains(partition.topic()) ? partition.topic() : "",
                        TreeMap::new,
                        Collectors.toCollection(TreeSet::new)))
                .values()
                .forEach(partitions -> claim(partitions, metadata, member));
        return true;
    }

    private void claim(Set<TopicPart> partitions, Survey metadata, Member member) {
        try {
            for (Claim claim : positions.claim(partitions, metadata, member)) {
                claims.put(claim.partition(), claim);
                denied.remove(claim.partition().topic());
                Claim last = lastClaims.put(claim.partition(), claim);
                claim.suspect(last == null ? -1 : last.suspectOffset());
                reportBlockage(claim);
            }
        } catch (TopicAccessException e) {
            deny(e.topics());
        }
    }

    /** Notes that Kafka refuses the topics, and returns whether any of them still has a claim. */
    boolean deny(Set<String> topics) {
        for (String topic : topics) {
            if (denied.add(topic)) {
                statistics.blocked(TopicAccessException.explanation(topic), null);
            }
        }
        return claims.keySet().stream().anyMatch(partition -> topics.contains(partition.topic()));
    }

    /** Why Kafka does not serve the partition, if it does not. */
    private @Nullable String obstacle(TopicPart partition) {
        if (denied.contains(partition.topic()) && !claims.containsKey(partition)) {
            return TopicAccessException.explanation(partition.topic());
        }
        return lastSurvey != null && lastSurvey.leaderless().contains(partition)
                ? Survey.lackOfLeader(partition)
                : null;
    }

    /** Seeks back to the messages that are due to be tried again. */
    void resume(Member member) {
        for (Claim claim : claims.values()) {
            if (claim.resume()) {
                claim.seek(member);
            }
        }
    }

    void blockAtGap(TopicPart partition) {
        find(partition).filter(Claim::isReading).ifPresent(claim -> {
            // A partition's start only moves on, so an old answer will do if it is already past the position.
            Survey.Range known = lastSurvey == null ? null : lastSurvey.ranges().get(partition);
            if (known == null || known.start() <= claim.nextOffset()) {
                lastSurvey = Broker.await(broker.survey());
                known = lastSurvey.range(partition);
            }
            claim.blockAtGap(known);
            metGap = true;
            reportBlockage(claim);
        });
    }

    void blockAtTruncation(TopicPart partition, Member.Divergence divergence) {
        find(partition).ifPresent(claim -> {
            if (claim.blockAtTruncation(divergence)) {
                reportBlockage(claim);
            }
        });
    }

    void blockAtCorruptBatch(TopicPart partition, String cause) {
        find(partition).filter(Claim::isReading).ifPresent(claim -> {
            claim.blockAtCorruptBatch(cause);
            reportBlockage(claim);
        });
    }

    void reportBlockage(Claim claim) {
        String blockage = claim.blockage();
        if (blockage != null) {
            statistics.blocked(blockage, null);
        }
    }

    Optional<Claim> find(TopicPart partition) {
        return Optional.ofNullable(claims.get(partition));
    }

    Stream<Claim> all() {
        return claims.values().stream();
    }

    Stream<Claim> reading() {
        return all().filter(Claim::isReading);
    }

    /** False too for a claim that has been dropped. */
    boolean reads(Claim claim) {
        return claim.isReading() && claim.equals(claims.get(claim.partition()));
    }

    boolean hasUncommitted() {
        return all().anyMatch(Claim::hasUncommitted);
    }

    boolean areComplete() {
        return assigned.stream().allMatch(partition -> claims.containsKey(partition) || obstacle(partition) != null);
    }

    boolean areCaughtUp(Member member) {
        return reading().allMatch(claim -> member.isAtEnd(claim.partition()));
    }

    /**
     * Whether the open block may have messages of a topic that was deleted and created again. Kafka's client reads on
     * in such a topic without telling. Topic ids are never reused, so comparing them after the reading is enough.
     */
    boolean haveReadNewTopic() {
        Set<String> topics = all().filter(Claim::hasUncommitted)
                .map(claim -> claim.partition().topic())
                .collect(Collectors.toSet());
        Map<String, String> ids = Broker.await(broker.topicIds(topics));
        return all().anyMatch(claim -> claim.missesNewTopic(ids));
    }

    /**
     * Commits the stored positions to Kafka. Only other tools read those offsets, so a failure is just retried later.
     */
    void announce(Member member, boolean isLastChance) {
        if (isLastChance || announcePause.isOver()) {
            try {
                positions.announce(all().filter(Claim::isUnannounced).toList(), member);
            } catch (PenstockException e) {
                announcePause.start(RETRY_PAUSE);
            }
        }
    }

    /** @param own the state of the consumer as a whole, with its error. A partition can be worse off */
    List<PartitionStatus> statuses(State own, String error) {
        return assigned.stream()
                .map(partition -> statusOf(partition, own, error))
                .toList();
    }

    private PartitionStatus statusOf(TopicPart partition, State own, String ownError) {
        Claim claim = claims.get(partition);
        // A blockage shows once what came before it is committed, so that the position is the bad message's.
        String blockage = claim == null || claim.hasUncommitted() ? null : claim.blockage();
        String obstacle = obstacle(partition);
        String trouble = obstacle != null || claim == null ? obstacle : claim.stall();
        State state = own;
        if (trouble != null) {
            state = State.RETRYING;
        } else if (own == State.RUNNING) {
            state = claim == null ? State.STARTING : blockage == null ? State.RUNNING : State.BLOCKED;
        }
        Claim last = lastClaims.get(partition);
        return new PartitionStatus(
                partition,
                lastSurvey == null
                        ? null
                        : table.positionKey(lastSurvey.clusterId(), partition.topic(), partition.number()),
                claim == null ? -1 : claim.version(),
                state,
                state == State.WAITING
                        ? ownError
                        : Objects.requireNonNullElse(blockage, Objects.requireNonNullElse(trouble, ownError)),
                last == null ? assignedAt : last.waitingSince());
    }
}
