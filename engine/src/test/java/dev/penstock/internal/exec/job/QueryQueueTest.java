package dev.penstock.internal.exec.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.exec.job.QueryQueue.Ticket;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ErrorCode;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueryQueueTest {
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private final IngestBacklog backlog = new IngestBacklog(() -> now);
    private final QueryQueue queue = new QueryQueue(2, backlog, () -> now);

    private Ticket heavy() {
        Ticket ticket = queue.issueTicket();
        ticket.requestHeavyTurn();
        return ticket;
    }

    private List<Ticket> heavy(int count) {
        return Stream.generate(this::heavy).limit(count).toList();
    }

    private void passWithBacklog(long millis) {
        now = now.plusMillis(millis);
        backlog.report();
        queue.advance();
    }

    private static long running(List<Ticket> tickets) {
        return tickets.stream().filter(ticket -> !ticket.isWaiting()).count();
    }

    @Test
    void duringABacklogHeavyQueriesRunInTheOrderOfTheirArrival() {
        backlog.report();
        List<Ticket> tickets = heavy(3);
        assertThat(tickets).map(Ticket::isWaiting).containsExactly(false, true, true);

        tickets.get(0).release();

        assertThat(tickets).map(Ticket::isWaiting).containsExactly(false, false, true);
    }

    @Test
    void moreRunOnceTheBacklogIsOver() {
        backlog.report();
        List<Ticket> tickets = heavy(20);
        tickets.get(0).release();
        tickets.get(1).markAwaitingClient();

        now = now.plusSeconds(3);
        queue.advance();

        assertThat(running(tickets.subList(2, 20))).isEqualTo(8);
    }

    @Test
    void aLightQueryWaitsForNoHeavyOne() {
        backlog.report();
        Ticket planned = queue.issueTicket();
        Ticket light = queue.issueTicket();
        heavy(5);
        planned.requestLightTurn();
        light.requestLightTurn();
        assertThat(light.isWaiting()).isTrue();

        planned.requestHeavyTurn();

        assertThat(planned.isWaiting()).isTrue();
        assertThat(light.isWaiting()).isFalse();
    }

    @Test
    void aQueryWhoseClientIsSlowLosesItsTurnAndIsNextWhenItReturns() {
        backlog.report();
        List<Ticket> tickets = heavy(3);
        tickets.get(0).markAwaitingClient();
        passWithBacklog(10);
        assertThat(running(tickets)).isEqualTo(1);

        passWithBacklog(50);
        tickets.get(0).requestHeavyTurn();
        assertThat(tickets).map(Ticket::isWaiting).containsExactly(true, false, true);

        tickets.get(1).release();
        assertThat(tickets).map(Ticket::isWaiting).containsExactly(false, false, true);
    }

    @Test
    void endlessQueriesNeitherStopTheQueueNorAllGetToRun() {
        backlog.report();
        List<Ticket> tickets = heavy(64);

        for (int second = 0; second < 63; second++) {
            passWithBacklog(1000);
        }

        // Their turns ended after 1, 2, 4, 8, 16 and 32 seconds.
        assertThat(running(tickets)).isEqualTo(7);
    }

    @Test
    void aWaitingQueryCanBeCancelled() {
        backlog.report();
        heavy();
        QueryJob job = new QueryJob(Caller.local(), () -> "", "", QuerySettings.defaults(), true);
        job.setTicket(queue.issueTicket());
        job.awaitTurnToRead(QueryQueue.HEAVY_ROWS - 1);
        job.cancel(ErrorCode.QUERY_WAS_CANCELLED, "Killed");

        assertThatThrownBy(() -> job.awaitTurnToRead(QueryQueue.HEAVY_ROWS)).hasMessage("Killed");

        assertThat(job.isQueued()).isTrue();
        job.releaseTurn();
        assertThat(job.isQueued()).isFalse();
    }
}
