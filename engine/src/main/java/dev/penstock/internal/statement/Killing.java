package dev.penstock.internal.statement;

import static dev.penstock.internal.error.ErrorCode.ACCESS_DENIED;
import static dev.penstock.internal.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.govern.User;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.print.ExpressionPrinter;
import dev.penstock.internal.syntax.Statement.KillQuery;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.SimpleType;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** KILL QUERY. */
final class Killing {
    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final List<Field> FIELDS = Stream.of("kill_status", "query_id", "user", "query")
            .map(name -> new Field(name, SimpleType.STRING))
            .toList();

    private Killing() {}

    /** Returns the statement's result. */
    static Plan run(KillQuery kill, Jobs jobs, QueryContext context) {
        List<Job> victims = victims(kill, jobs, context);
        if (kill.mode() != KillQuery.Mode.TEST) {
            victims.forEach(job -> job.cancel(QUERY_WAS_CANCELLED, "The query was cancelled by KILL QUERY"));
        }
        while (kill.mode() == KillQuery.Mode.SYNC && !Collections.disjoint(victims, jobs.all())) {
            context.node().job().pause(PAUSE);
        }
        String status = switch (kill.mode()) {
            case ASYNC -> "waiting";
            case SYNC -> "finished";
            case TEST -> "unknown_status";
        };
        List<List<Bytes>> rows = victims.stream()
                .map(job -> Stream.of(
                                status,
                                job.caller().queryId(),
                                job.caller().user().name(),
                                job.text())
                        .map(Bytes::of)
                        .toList())
                .toList();
        return Plan.scanning(FIELDS, Block.ofRows(FIELDS, rows));
    }

    private static List<Job> victims(KillQuery kill, Jobs jobs, QueryContext context) {
        Plan matching = new Readings(context)
                .select("SELECT query_id FROM system.processes WHERE " + ExpressionPrinter.oneLine(kill.where()));
        Block block = context.node().executor().collect(matching);
        Set<String> ids = IntStream.range(0, block.rowCount())
                .mapToObj(row -> String.valueOf(block.column(0).get(row)))
                .collect(Collectors.toSet());
        List<Job> victims = jobs.all().stream()
                .filter(job ->
                        job != context.node().job() && ids.contains(job.caller().queryId()))
                .toList();
        User user = context.caller().user();
        if (user.readOnly()
                && !victims.stream().allMatch(job -> job.caller().user().equals(user))) {
            throw new PenstockException(
                    ACCESS_DENIED,
                    "A read-only user can kill only its own statements. Add user = currentUser() to the condition");
        }
        return victims;
    }
}
