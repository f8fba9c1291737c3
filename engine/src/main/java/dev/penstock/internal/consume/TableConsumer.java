package dev.penstock.internal.consume;

import com.google.common.collect.Iterables;
import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.consume.ConsumerStatus.PartitionStatus;
import dev.penstock.internal.consume.ConsumerStatus.State;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.log.Member;
import dev.penstock.internal.log.Message;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.QueryContext;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.write.Backpressure;
import dev.penstock.internal.write.Stopwatch;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One consumer of a Kafka table. It keeps polling whatever it waits for, so it keeps its partitions. Each of those is
 * in one state, and there are no other transitions:
 *
 * <pre>
 * unclaimed to reading    its position is settled with Kafka, and sought
 * reading   to reading    a block is committed, and then announced to Kafka
 * reading   to blocked    a message is bad, or the offset is gone; what came before it is still committed
 * blocked   to reading    a message that failed alone, perhaps through no fault of its own, is tried again
 * any       to unclaimed  a commit is rejected, an outage strikes, or the route or a position changes: the open block is dropped
 * any       to gone       the group takes it away, or the consumer closes: the open block is committed first
 * </pre>
 *
 * Dropping a block is always safe, since a new claim starts from what the store holds.
 */
public final class TableConsumer implements AutoCloseable {
    /** Bounds how long DDL and shutdown wait to be noticed. */
    private static final Duration LONGEST_POLL = Duration.ofMillis(200);

    /** How long a stream that has caught up gathers messages, which bounds the rate of new parts. */
    private static final Duration LINGER = Duration.ofMillis(100);

    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    /** A node that has been without its store for this long leaves its partitions to the others. */
    private static final Duration LONGEST_OUTAGE = Duration.ofSeconds(5);

    private final Node node;
    private final KafkaTable table;
    private final Broker broker;
    private final int index;
    private final BlockBudget budget;
    private final Positions positions;
    private final AtomicReference<@Nullable Survey> news = new AtomicReference<>();
    private final Statistics statistics;
    private final Countdown hold;
    private final Countdown linger;
    private final Countdown flushDeadline;
    private final Countdown announcePause;
    private final Countdown planPause;
    private final Countdown leaderPause;
    private final Set<TopicPart> assigned = new TreeSet<>();
    private final Map<TopicPart, Claim> claims = new TreeMap<>();

    /** The last claim on each partition, which still tells where it stands once it is void. */
    private final Map<TopicPart, Claim> lastClaims = new HashMap<>();

    private Set<TopicPart> leaderless = Set.of();
    private @Nullable Member member;
    private boolean joined;
    private boolean metGap;
    private @Nullable Catalog catalog;

    /** Null while the table has no route, and then the route's error says why. */
    private @Nullable OpenBlock block;

    private String routeError = "";
    private String outage = "";
    private volatile ConsumerStatus status = ConsumerStatus.UNUSED;

    public TableConsumer(
            Node node, KafkaTable table, Broker broker, Positions positions, BlockBudget budget, int index) {
        this.budget = budget;
        this.node = node;
        this.table = table;
        this.broker = broker;
        this.index = index;
        this.positions = positions;
        this.statistics = new Statistics(table.table().name().toString(), node.clock());
        this.hold = new Countdown(node.clock());
        this.linger = new Countdown(node.clock());
        this.flushDeadline = new Countdown(node.clock());
        this.announcePause = new Countdown(node.clock());
        this.planPause = new Countdown(node.clock());
        this.leaderPause = new Countdown(node.clock());
    }

    /** Any thread may ask. */
    public ConsumerStatus status() {
        return status;
    }

    /** Any thread may tell it what the topics hold. */
    public void notice(Survey survey) {

        news.set(survey);
    }

    /** Polls once, and commits if a block is due. False if it is in no group, and so has not waited for anything. */
    public boolean step() {
        guarded(this::followCatalog);
        guarded(() -> {
            if (node.reach().presence().outage().compareTo(LONGEST_OUTAGE) > 0) {
                dropBlock();
                leave();
            } else if (member == null && hold.isOver()) {
                member = broker.join(index, new Listener());
            }
        });
        Member current = member;
        if (current != null) {
            guarded(this::checkClaims);
            guarded(() -> claimAssigned(current));
            publish();
            guarded(() -> statistics.stopwatch().run(Stopwatch.Stage.POLL, () -> poll(current)));
            guarded(this::flushIfDue);
            announce();
        }
        publish();
        return member != null;
    }

    private void followCatalog() {
        Snapshot snapshot = node.latest();
        // Planning also reads tables, so it may fail for a reason that ends without any DDL.
        if (snapshot.catalog().equals(catalog) && (routeError.isEmpty() || !planPause.isOver())) {
            return;
        }
        catalog = snapshot.catalog();
        try {
            // Planned after any DDL, since a view may also read tables that its route does not hold.
            QueryContext context = node.context(snapshot);
            Route route = Route.of(table.table().id(), context);
            if (!context.kafka(route.pipeline().table()).fingerprint().equals(table.fingerprint())) {
                // Its successor is on the way. No block is read under the old settings.
                dropBlock();
                block = null;
            } else if (block == null || !block.route().versions().equals(route.versions())) {
                dropBlock();
                block = new OpenBlock(table, route, budget, context);
            }
            routeError = "";
        } catch (PenstockException e) {
            if (block != null) {
                dropBlock();
            }
            block = null;
            routeError = e.getMessage();
            outage = Route.isOutage(e) ? routeError : "";
            planPause.start(RETRY_PAUSE);
            if (!catalog.views(table.table().name()).isEmpty()
                    && catalog.find(table.table().name()).isPresent()) {
                statistics.failed(routeError, e);
            }
        }
    }

    /** A claim is made again if its position has been moved, or has stopped being valid in a way that it has not noted. */
    private void checkClaims() {
        Snapshot latest = node.latest();
        boolean asks = metGap && !hasUncommitted();
        Survey survey = asks ? Broker.await(broker.survey()) : news.getAndSet(null);
        metGap &= !asks;
        if (survey != null) {
            leaderless = survey.leaderless();
            positions.notice(survey);
        }
        if (claims.values().stream()
                .anyMatch(claim -> claim.isVoidIn(latest) || (survey != null && isOutdated(claim, survey)))) {
            dropBlock();
        }
    }

    private boolean isOutdated(Claim claim, Survey survey) {
        Survey.Range range = survey.ranges().get(claim.partition());
        return claim.missesNewTopic(survey.topicIds())
                || (table.acceptsGaps() && !claim.isReading() && range != null && claim.nextOffset() < range.start());
    }

    private void claimAssigned(Member current) {
        Set<TopicPart> unclaimed = assigned.stream()
                .filter(partition ->
                        !claims.containsKey(partition) && (leaderPause.isOver() || !leaderless.contains(partition)))
                .collect(Collectors.toCollection(TreeSet::new));
        if (!unclaimed.isEmpty() && hold.isOver()) {
            Survey survey = Broker.await(broker.survey());
            leaderless = survey.leaderless();
            leaderPause.start(RETRY_PAUSE);
            unclaimed.removeAll(leaderless);
            for (Claim claim : positions.claim(unclaimed, survey, current)) {
                claims.put(claim.partition(), claim);
                Claim last = lastClaims.put(claim.partition(), claim);
                claim.suspect(last == null ? -1 : last.suspectOffset());
            }
            reportBlockages(unclaimed);
            // Before the partition shows as running, or a reset of the group to the same offset might be overruled too.
            if (reading().anyMatch(claim -> claim.committed().overruled() != null)) {
                flush();
            }
        }
        for (Claim claim : claims.values()) {
            if (claim.resume()) {
                current.seek(claim.partition(), claim.nextOffset());
            }
        }
    }

    private void poll(Member current) {
        boolean flows = block != null && !block.route().isStopped() && hold.isOver();
        try {
            current.fetchOnly(flows ? reading().map(Claim::partition).collect(Collectors.toSet()) : Set.of());
            Stream<Duration> waits =
                    Stream.of(LONGEST_POLL, hold.remaining(), linger.remaining(), flushDeadline.remaining());
            current.poll(waits.filter(wait -> !wait.isZero())
                    .min(Comparator.naturalOrder())
                    .orElseThrow());
            statistics.polled();
        } catch (PenstockException e) {
            // The client does not recover from every error, and a new one does.
            dropBlock();
            leave();
            throw e;
        }
        if (flows
                && !hasUncommitted()
                && assigned.stream()
                        .allMatch(partition -> claims.containsKey(partition) || leaderless.contains(partition))
                && isCaughtUp(current)) {
            outage = "";
            statistics.caughtUp();
            reading().forEach(claim -> claim.waitingSince(node.clock().millis()));
        }
    }

    /** A suspect gets a block of its own, so that what it does costs no other message anything. */
    private void receiveSuspectApart(Claim claim, OpenBlock open, List<Message> messages, long nextOffset) {
        long suspect = claim.suspectOffset();
        int at = suspect < 0 ? -1 : Iterables.indexOf(messages, message -> message.offset() == suspect);
        if (at >= 0) {
            receive(claim, open, messages.subList(0, at), suspect);
            flush();
            receive(claim, open, messages.subList(at, at + 1), suspect + 1);
            flush();
        }
        receive(claim, open, at < 0 ? messages : messages.subList(at + 1, messages.size()), nextOffset);
    }

    private void receive(Claim claim, OpenBlock open, List<Message> messages, long nextOffset) {
        if (!reads(claim)) {
            return;
        }
        statistics.read(messages.size());
        startTimersIfIdle();
        for (Message message : messages) {
            if (!claim.hasUncommitted()) {
                claim.waitingSince(message.timestampMillis());
            }
            boolean full;
            try {
                full = open.add(claim.partition(), message, claim.isSkipped(message.offset()));
            } catch (DataException e) {
                claim.blame(message.offset(), message.timestampMillis(), e);
                reportBlockages(Set.of(claim.partition()));
                return;
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
                if (!setAside(claim, open, message, e)) {
                    throw e;
                }
                return;
            }
            claim.advanceTo(message.offset() + 1);
            if (full) {
                flush();
                if (!reads(claim)) {
                    return;
                }
                startTimersIfIdle();
            }
        }
        claim.advanceTo(nextOffset);
    }

    /** False if the block is lost: this is an outage, or the message was not alone, as it will be the next time. */
    private boolean setAside(Claim claim, OpenBlock open, Message message, Throwable failure) {
        if (!Suspicion.arisesFrom(failure)) {
            return false;
        }
        if (claim.suspectOffset() != message.offset()) {
            claim.suspect(message.offset());
            return false;
        }
        open.clear();
        if (claim.isSkipped(message.offset())) {
            open.addDead(claim.partition(), message, failure);
            claim.advanceTo(message.offset() + 1);
        } else {
            claim.stall(message.offset(), message.timestampMillis(), failure);
            statistics.blocked(Objects.requireNonNull(claim.blockage()), failure);
        }
        return true;
    }

    private boolean reads(Claim claim) {
        return claim.isReading() && claim.equals(claims.get(claim.partition()));
    }

    private void startTimersIfIdle() {
        if (!hasUncommitted()) {
            linger.start(LINGER);
            flushDeadline.start(table.flushInterval());
        }
    }

    private void flushIfDue() {
        if (member != null && hasUncommitted() && (flushDeadline.isOver() || (linger.isOver() && isCaughtUp(member)))) {
            flush();
        }
    }

    private void flush() {
        if (block == null || !hasUncommitted()) {
            return;
        }
        Map<TopicPart, Long> before =
                claims.values().stream().collect(Collectors.toMap(Claim::partition, Claim::nextOffset));
        statistics.decoded(block.messageBytes());
        if (readsNewTopic()
                || !block.seal(decoded -> new Delivery(node, table, decoded, claims, statistics).deliver())) {
            dropBlock();
            return;
        }
        outage = "";
        statistics.committed();
        reportBlockages(claims.values().stream()
                .filter(claim -> !Objects.equals(before.get(claim.partition()), claim.nextOffset()))
                .map(Claim::partition)
                .collect(Collectors.toSet()));
        hold.start(Backpressure.delay(block.route().pipeline(), node.latest()));
    }

    /** The client goes on in a topic that was created again as if it were the old one. Ids never come back, so a look after reading tells. */
    private boolean readsNewTopic() {
        Set<String> topics = claims.values().stream()
                .filter(Claim::hasUncommitted)
                .map(claim -> claim.partition().topic())
                .collect(Collectors.toSet());
        Map<String, String> ids = Broker.await(broker.topicIds(topics));
        return claims.values().stream().anyMatch(claim -> claim.missesNewTopic(ids));
    }

    /** Kafka's offset only serves other readers of the group, so a failure here holds nothing up. */
    private void announce() {
        if (member != null && announcePause.isOver()) {
            try {
                positions.announce(
                        claims.values().stream().filter(Claim::isUnannounced).toList(), member);
            } catch (PenstockException e) {
                announcePause.start(RETRY_PAUSE);
            }
        }
    }

    private void dropBlock() {
        claims.clear();
        if (block != null) {
            block.seal(decoded -> decoded);
        }
    }

    private void leave() {
        Member leaving = member;
        member = null;
        joined = false;
        assigned.clear();
        if (leaving != null) {
            leaving.close();
        }
    }

    /** Whatever goes wrong here is no message's fault: the step is given up, and tried again after a pause. */
    private void guarded(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            recoverFrom(e);
        }
    }

    /** Also for whatever a step throws. */
    public void recoverFrom(Throwable failure) {
        claims.clear();
        if (block != null) {
            block.release();
        }
        block = null;
        catalog = null;
        outage = failure instanceof PenstockException ? String.valueOf(failure.getMessage()) : failure.toString();
        statistics.failed(outage, failure);
        hold.start(RETRY_PAUSE);
    }

    private void reportBlockages(Set<TopicPart> partitions) {
        partitions.stream()
                .map(claims::get)
                .filter(Objects::nonNull)
                .map(Claim::blockage)
                .filter(Objects::nonNull)
                .forEach(blockage -> statistics.blocked(blockage, null));
    }

    private Stream<Claim> reading() {
        return claims.values().stream().filter(Claim::isReading);
    }

    private boolean hasUncommitted() {
        return claims.values().stream().anyMatch(Claim::hasUncommitted);
    }

    private boolean isCaughtUp(Member current) {
        return reading().allMatch(claim -> current.isAtEnd(claim.partition()));
    }

    private void publish() {
        status = new ConsumerStatus(
                catalog,
                member == null ? "" : member.id(),
                joined,
                assigned.stream().map(this::statusOf).toList(),
                statistics.activity());
    }

    private PartitionStatus statusOf(TopicPart partition) {
        Claim claim = claims.get(partition);
        // A blockage shows once what came before it is committed, so that the position is the bad message's.
        String blockage = claim == null || claim.hasUncommitted() ? null : claim.blockage();
        String trouble =
                leaderless.contains(partition) ? Survey.lackOfLeader(partition) : claim == null ? null : claim.stall();
        State state;
        if (!outage.isEmpty() || trouble != null) {
            state = State.RETRYING;
        } else if (block == null) {
            state = routeError.isEmpty() ? State.STARTING : State.WAITING;
        } else if (block.route().isStopped()) {
            state = State.STOPPED;
        } else {
            state = claim == null ? State.STARTING : blockage == null ? State.RUNNING : State.BLOCKED;
        }
        String error = state == State.WAITING
                ? routeError
                : Objects.requireNonNullElse(blockage, Objects.requireNonNullElse(trouble, outage));
        Claim last = lastClaims.get(partition);
        return new PartitionStatus(
                partition,
                last == null ? null : last.key(),
                claim == null ? -1 : claim.version(),
                state,
                error,
                last == null ? node.clock().instant() : last.waitingSince());
    }

    /** Commits the open block, and leaves the group. */
    @Override
    public void close() {
        guarded(this::finish);
        guarded(this::leave);
    }

    private void finish() {
        flush();
        announcePause.start(Duration.ZERO);
        announce();
        dropBlock();
    }

    private final class Listener implements Member.Listener {
        @Override
        public void assigned(Collection<TopicPart> partitions) {
            assigned.addAll(partitions);
            joined = true;
            statistics.assigned(assigned);
        }

        @Override
        public void revoked(boolean lost) {
            guarded(lost ? TableConsumer.this::dropBlock : TableConsumer.this::finish);
            assigned.clear();
            joined = false;
            statistics.revoked();
            publish();
        }

        @Override
        public void fetched(TopicPart partition, List<Message> messages, long nextOffset) {
            Claim claim = claims.get(partition);
            OpenBlock open = block;
            if (claim != null && claim.isReading() && open != null) {
                guarded(() -> statistics
                        .stopwatch()
                        .run(Stopwatch.Stage.DECODE, () -> receiveSuspectApart(claim, open, messages, nextOffset)));
            }
        }

        @Override
        public void outOfRange(TopicPart partition) {
            Claim claim = claims.get(partition);
            if (claim != null) {
                claim.blockAtGap();
                metGap = true;
                reportBlockages(Set.of(partition));
            }
        }
    }
}
