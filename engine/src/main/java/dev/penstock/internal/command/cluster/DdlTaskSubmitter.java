package dev.penstock.internal.command.cluster;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Macros;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.Caller;
import dev.penstock.spi.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Enters a statement that was given ON CLUSTER as a task for all nodes, and waits for their results. */
public final class DdlTaskSubmitter {
    private static final Duration PAUSE = Duration.ofMillis(2);

    private final QueryContext context;

    private final String mode;

    public DdlTaskSubmitter(QueryContext context) {
        this.context = context;

        this.mode = context.settings().get(QuerySettings.TASK_OUTPUT);
    }

    public StoreKey<DdlTask> enter(String cluster, byte[] statement) {
        Macros.requireCluster(context.snapshot().host().profile(), cluster);
        UUID id = UUID.randomUUID();
        Caller caller = context.caller();
        String text = new String(statement, ISO_8859_1);
        String database = context.currentDatabase();
        Map<String, String> settings = context.settings().texts();
        long millis = context.now().toEpochMilli();
        DdlTask.Origin origin = new DdlTask.Origin(
                caller.user().name(),
                caller.queryId(),
                millis,
                caller.user().id(),
                RoleSet.of(context.access().holder().currentRoles()));
        // A KILL cancels the job and then looks for its task, so it either prevents this commit or finds the task.
        context.job().belongsTo(id);
        context.transactions().commitOrFail(transaction -> {
            context.job().requireNotCancelled();
            long number = transaction.snapshot().head().commit();
            List<UUID> hosts =
                    transaction.snapshot().hosts().stream().map(Host::id).toList();
            DdlTask task =
                    new DdlTask(id, number, text, database, settings, hosts, Map.of(), Set.of(), millis, origin, false);
            transaction.put(StoreKey.of(task), task);
        });
        return StoreKey.TASKS.child(id);
    }

    /** A row for each node, or nothing where the settings ask for no rows. */
    public Optional<Plan> await(StoreKey<DdlTask> key) {
        long seconds = context.settings().get(QuerySettings.TASK_TIMEOUT);
        if (seconds == 0) {
            return Optional.empty();
        }
        DdlTask task = read(key);
        while (!awaited(task).isEmpty()
                && (seconds < 0
                        || context.clock().instant().isBefore(context.now().plusSeconds(seconds)))) {
            context.job().pause(PAUSE);
            task = read(key);
        }
        if (!mode.equals("never_throw")) {
            requireSuccess(task);
        }
        if (!awaited(task).isEmpty() && !hasNulls()) {
            throw new PenstockException(
                    TIMEOUT_EXCEEDED,
                    "%s has not run the statement within distributed_ddl_task_timeout (%d s). It still will, unless KILL QUERY ends it"
                            .formatted(awaited(task).stream().map(Host::name).collect(joining(" and ")), seconds));
        }
        return mode.startsWith("none") ? Optional.empty() : Optional.of(report(task));
    }

    /** The result of a statement that changed what all nodes share, and so needed no task. */
    public Optional<Plan> reportSuccess() {
        List<UUID> hosts = context.snapshot().hosts().stream().map(Host::id).toList();
        Map<UUID, DdlTask.Result> results = Maps.toMap(hosts, host -> DdlTask.Result.SUCCESS);
        return mode.startsWith("none") || context.settings().get(QuerySettings.TASK_TIMEOUT) == 0
                ? Optional.empty()
                : Optional.of(report(
                        new DdlTask(UUID.randomUUID(), 0, "", "", Map.of(), hosts, results, Set.of(), 0, null, false)));
    }

    private DdlTask read(StoreKey<DdlTask> key) {
        return context.transactions()
                .latest()
                .get(key)
                .orElseThrow(() -> new PenstockException(
                        TIMEOUT_EXCEEDED, "All nodes have run the statement, and their results are no longer kept"));
    }

    private List<Host> awaited(DdlTask task) {
        return hosts(task)
                .filter(host -> task.awaits(host.id())
                        && (!mode.endsWith("only_active")
                                || context.transactions().isLive(host)))
                .toList();
    }

    private Stream<Host> hosts(DdlTask task) {
        return context.transactions().latest().hosts().stream()
                .filter(host -> task.hosts().contains(host.id()));
    }

    private void requireSuccess(DdlTask task) {
        hosts(task).forEach(host -> {
            DdlTask.Result result = task.results().get(host.id());
            if (result != null && result.code() != null) {
                throw new PenstockException(
                        result.code(), (task.hosts().size() == 1 ? "" : "On " + host.name() + ": ") + result.error());
            }
        });
    }

    private boolean hasNulls() {
        return mode.equals("never_throw") || mode.startsWith("null_status");
    }

    private Plan report(DdlTask task) {
        List<Field> fields = List.of(
                new Field("host", SimpleType.STRING),
                new Field("port", Parser.type("UInt16")),
                new Field("status", Parser.type(hasNulls() ? "Nullable(Int64)" : "Int64")),
                new Field("error", Parser.type(hasNulls() ? "Nullable(String)" : "String")),
                new Field("num_hosts_remaining", UINT64),
                new Field("num_hosts_active", UINT64));
        List<List<@Nullable Object>> rows = new ArrayList<>();
        long remaining = task.hosts().size();
        for (Host host : hosts(task)
                .sorted(Comparator.comparing(host -> task.awaits(host.id())))
                .toList()) {
            DdlTask.Result result = task.results().get(host.id());
            remaining -= result == null ? 0 : 1;
            if (result != null || hasNulls()) {
                rows.add(Arrays.<@Nullable Object>asList(
                        Bytes.of(host.profile().hostName()),
                        (long) host.profile().httpPort(),
                        result == null ? null : result.status(),
                        result == null ? null : Bytes.of(result.error()),
                        remaining,
                        0L));
            }
        }
        return Plan.scanning(fields, Block.ofRows(fields, rows));
    }
}
