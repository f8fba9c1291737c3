package dev.penstock.internal.exec.job;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Makes queries take turns, so that their threads do not crowd out those of ingest. Light and heavy work wait in
 * separate lanes, and in each the oldest statement goes first. A query starts in the light lane, where it is planned,
 * and moves to the heavy lane if a plan of it reads many rows.
 *
 * <pre>
 * idle     to waiting  it asks for a turn in a lane
 * waiting  to running  the lane has a free turn
 * running  to overdue  it has outlasted its turn: it runs on, and the turn passes to the next statement
 * any      to idle     it changes lanes, has been waiting for its client, or ends
 * </pre>
 */
public final class QueryQueue {
    /** A plan that reads fewer rows takes a few milliseconds. */
    static final long HEAVY_ROWS = 100_000;

    private static final Duration LIGHT_TURN = Duration.ofMillis(200);
    private static final Duration HEAVY_TURN = Duration.ofSeconds(1);
    private static final int MOST_DOUBLINGS = 5;

    /** A client that keeps up takes a block in less time. Its query keeps its turn, rather than queue for each block. */
    private static final Duration CLIENT_GRACE = Duration.ofMillis(50);

    private static final long CHECK_MILLIS = 50;

    private final int cores;
    private final IngestBacklog backlog;
    private final InstantSource clock;
    private final Lane light = new Lane();
    private final Lane heavy = new Lane();
    private long issuedTickets;

    public QueryQueue(int cores, IngestBacklog backlog, InstantSource clock) {
        this.cores = cores;
        this.backlog = backlog;
        this.clock = clock;
    }

    synchronized Ticket issueTicket() {
        return new Ticket(issuedTickets++);
    }

    /** Hands out the turns that are free, or have become so with time. */
    synchronized void advance() {
        Instant now = clock.instant();
        if (backlog.exists()) {
            // A heavy query also keeps DuckDB's own threads busy, of which there is one for each core.
            int turns = Math.max(1, cores / 2);
            light.advance(turns, LIGHT_TURN, now);
            // Turns grow longer as overdue queries gather, or a crowd of slow ones would all end up running.
            int doublings = Math.min(MOST_DOUBLINGS, heavy.overdue.size() / turns);
            heavy.advance(turns, HEAVY_TURN.multipliedBy(1L << doublings), now);
        } else {
            light.advance(Integer.MAX_VALUE, LIGHT_TURN, now);
            heavy.advance(4 * cores, HEAVY_TURN, now);
        }
    }

    private static boolean hasPassed(Duration time, @Nullable Instant since, Instant now) {
        return since != null && Duration.between(since, now).abs().compareTo(time) >= 0;
    }

    private static final class Lane {
        private final NavigableSet<Ticket> waiting = new TreeSet<>(Comparator.comparingLong(ticket -> ticket.number));
        private final Set<Ticket> running = new HashSet<>();
        private final Set<Ticket> overdue = new HashSet<>();

        void advance(int turns, Duration turn, Instant now) {
            if (waiting.isEmpty()) {
                return;
            }
            for (Ticket ticket : Sets.union(running, overdue).immutableCopy()) {
                if (hasPassed(CLIENT_GRACE, ticket.awaitsClientSince, now)) {
                    ticket.leaveLane();
                } else if (hasPassed(turn, ticket.runsSince, now) && running.remove(ticket)) {
                    overdue.add(ticket);
                }
            }
            while (running.size() < turns && !waiting.isEmpty()) {
                Ticket next = requireNonNull(waiting.pollFirst());
                running.add(next);
                next.runsSince = now;
                next.admitted.countDown();
            }
        }
    }

    /** One statement's place. Several threads of the statement may use it. */
    final class Ticket {
        private final long number;
        private @Nullable Lane lane;
        private @Nullable Instant runsSince;
        private volatile @Nullable Instant awaitsClientSince;
        private volatile CountDownLatch admitted = new CountDownLatch(0);

        private Ticket(long number) {
            this.number = number;
        }

        void requestLightTurn() {
            request(light);
        }

        void requestHeavyTurn() {
            request(heavy);
        }

        private void request(Lane wanted) {
            synchronized (QueryQueue.this) {
                awaitsClientSince = null;
                if (lane != wanted) {
                    leaveLane();
                    lane = wanted;
                    admitted = new CountDownLatch(1);
                    wanted.waiting.add(this);
                    advance();
                }
            }
        }

        boolean isWaiting() {
            return admitted.getCount() > 0;
        }

        /** Those who wait are also the ones who notice that a turn has run out. */
        void await(QueryJob job) {
            while (isWaiting()
                    && !Uninterruptibles.awaitUninterruptibly(admitted, CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                job.requireNotCancelled();
                advance();
            }
        }

        /** Lasts until the next request. */
        void markAwaitingClient() {
            awaitsClientSince = clock.instant();
        }

        void release() {
            synchronized (QueryQueue.this) {
                leaveLane();
                advance();
            }
        }

        private void leaveLane() {
            if (lane != null) {
                lane.waiting.remove(this);
                lane.running.remove(this);
                lane.overdue.remove(this);
            }
            lane = null;
            admitted.countDown();
        }
    }
}
