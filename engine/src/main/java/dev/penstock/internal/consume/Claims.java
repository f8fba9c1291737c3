package dev.penstock.internal.consume;

import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.consume.ConsumerStatus.PartitionStatus;
import dev.penstock.internal.consume.ConsumerStatus.State;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.log.Member;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.node.Node;
import dev.penstock.internal.table.KafkaTable;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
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

/** The partitions that the group has given one consumer, and its claims on them. */
final class Claims {
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private final Node node;
    private final KafkaTable table;
    private final Broker broker;
    private final Positions positions;
    private final Statistics statistics;
    private final Countdown announcePause;
    private final Countdown leaderPause;
    private final AtomicReference<@Nullable Survey> news = new AtomicReference<>();
    private final Set<TopicPart> assigned = new TreeSet<>();
    private final Map<TopicPart, Claim> claims = new TreeMap<>();

    /** The last claim on each partition, which still tells where it stands once it is void. */
    private final Map<TopicPart, Claim> lastClaims = new HashMap<>();

    private Set<TopicPart> leaderless = Set.of();
    private boolean metGap;

    Claims(Node node, KafkaTable table, Broker broker, Positions positions, Statistics statistics) {
        this.node = node;
        this.table = table;
        this.broker = broker;
        this.positions = positions;
        this.statistics = statistics;
        this.announcePause = new Countdown(node.clock());
        this.leaderPause = new Countdown(node.clock());
    }

    /** Any thread may call this. */
    void notice(Survey survey) {
        news.set(survey);
    }

    void assign(Collection<TopicPart> partitions) {
        assigned.addAll(partitions);
        statistics.assigned(assigned);
    }

    void unassign() {
        assigned.clear();
    }

    /** The partitions stay assigned, and are claimed anew from what the store holds. */
    void drop() {
        claims.clear();
    }

    /** Whether a position has been moved, or has stopped being valid in a way that its claim has not noted. */
    boolean areOutdated() {
        Snapshot latest = node.latest();
        boolean asks = metGap && !hasUncommitted();
        Survey survey = asks ? Broker.await(broker.survey()) : news.getAndSet(null);
        metGap &= !asks;
        if (survey != null) {
            leaderless = survey.leaderless();
            positions.notice(survey);
        }
        return claims.values().stream()
                .anyMatch(claim -> claim.isVoidIn(latest) || (survey != null && isOutdated(claim, survey)));
    }

    private boolean isOutdated(Claim claim, Survey survey) {
        Survey.Range range = survey.ranges().get(claim.partition());
        return claim.missesNewTopic(survey.topicIds())
                || (table.acceptsGaps() && !claim.isReading() && range != null && claim.nextOffset() < range.start());
    }

    /** Claims the partitions that have no claim, and returns whether there were any. */
    boolean claimAssigned(Member member) {
        Set<TopicPart> unclaimed = assigned.stream()
                .filter(partition ->
                        !claims.containsKey(partition) && (leaderPause.isOver() || !leaderless.contains(partition)))
                .collect(Collectors.toCollection(TreeSet::new));
        if (unclaimed.isEmpty()) {
            return false;
        }
        Survey survey = Broker.await(broker.survey());
        leaderless = survey.leaderless();
        leaderPause.start(RETRY_PAUSE);
        unclaimed.removeAll(leaderless);
        for (Claim claim : positions.claim(unclaimed, survey, member)) {
            claims.put(claim.partition(), claim);
            Claim last = lastClaims.put(claim.partition(), claim);
            claim.suspect(last == null ? -1 : last.suspectOffset());
        }
        all().filter(claim -> unclaimed.contains(claim.partition())).forEach(this::reportBlockage);
        return true;
    }

    /** Seeks back to the messages that are due to be tried again. */
    void resume(Member member) {
        for (Claim claim : claims.values()) {
            if (claim.resume()) {
                member.seek(claim.partition(), claim.nextOffset());
            }
        }
    }

    void blockAtGap(TopicPart partition) {
        find(partition).ifPresent(claim -> {
            claim.blockAtGap();
            metGap = true;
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
        return assigned.stream().allMatch(partition -> claims.containsKey(partition) || leaderless.contains(partition));
    }

    boolean areCaughtUp(Member member) {
        return reading().allMatch(claim -> member.isAtEnd(claim.partition()));
    }

    /** The client goes on in a topic that was created again as if it were the old one. Ids never come back, so a look after reading tells. */
    boolean haveReadNewTopic() {
        Set<String> topics = all().filter(Claim::hasUncommitted)
                .map(claim -> claim.partition().topic())
                .collect(Collectors.toSet());
        Map<String, String> ids = Broker.await(broker.topicIds(topics));
        return all().anyMatch(claim -> claim.missesNewTopic(ids));
    }

    /** Kafka's offset only serves other readers of the group, so a failure here holds nothing up. */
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
        String trouble =
                leaderless.contains(partition) ? Survey.lackOfLeader(partition) : claim == null ? null : claim.stall();
        State state = own;
        if (trouble != null) {
            state = State.RETRYING;
        } else if (own == State.RUNNING) {
            state = claim == null ? State.STARTING : blockage == null ? State.RUNNING : State.BLOCKED;
        }
        Claim last = lastClaims.get(partition);
        return new PartitionStatus(
                partition,
                last == null ? null : last.key(),
                claim == null ? -1 : claim.version(),
                state,
                state == State.WAITING
                        ? ownError
                        : Objects.requireNonNullElse(blockage, Objects.requireNonNullElse(trouble, ownError)),
                last == null ? node.clock().instant() : last.waitingSince());
    }
}
