package dev.penstock.internal.command.refresh;

import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.command.refresh.RefreshableView.Status;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.spi.Caller;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts this node's refreshes, each on a thread of its own, when they are due or asked for. */
public final class RefreshScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RefreshScheduler.class);
    private static final int MOST_AT_ONCE = 4;

    private final QueryEnvironment environment;
    private final RunningQueries jobs;
    private final Map<UUID, QueryJob> running = new ConcurrentHashMap<>();

    /** For each view, the latest SYSTEM REFRESH VIEW that no refresh has answered yet. */
    private final Map<UUID, UUID> requests = new ConcurrentHashMap<>();

    private @Nullable Catalog listed;
    private List<Table> views = List.of();
    private volatile boolean closed;

    public RefreshScheduler(QueryEnvironment environment, RunningQueries jobs) {
        this.environment = environment;
        this.jobs = jobs;
    }

    /** Those that have been due for longest come first, so that views with short periods cannot keep out the others. */
    public synchronized void startDue() {
        Snapshot snapshot = environment.transactions().latest();
        if (!snapshot.catalog().equals(listed)) {
            listed = snapshot.catalog();
            views = listed.tables().stream()
                    .filter(table -> table.refresh().isPresent())
                    .toList();
            Set<UUID> ids = views.stream().map(Table::id).collect(Collectors.toSet());
            requests.keySet().retainAll(ids);
            running.keySet().stream().filter(id -> !ids.contains(id)).forEach(this::cancel);
        }
        if (views.isEmpty() || closed || !environment.transactions().outage().isZero()) {
            return;
        }
        QueryContext context = environment.context(snapshot);
        views.stream()
                .filter(table -> !running.containsKey(table.id()))
                .map(table -> new RefreshableView(table, context))
                .filter(view -> requests.containsKey(view.table().id())
                        || (view.status() == Status.DUE && view.isForThisNode()))
                .sorted(Comparator.comparing((RefreshableView view) ->
                        requests.containsKey(view.table().id()) ? Instant.EPOCH : view.due()))
                .limit(Math.max(0, MOST_AT_ONCE - running.size()))
                .forEach(view -> start(view.table()));
    }

    private void start(Table view) {
        QueryJob job = new QueryJob(
                Caller.local(),
                () -> "SYSTEM REFRESH VIEW " + view.name(),
                view.name().requireDatabase(),
                QuerySettings.defaults(),
                false);
        running.put(view.id(), job);
        Threads.daemon("penstock-refresh", () -> {
                    try {
                        jobs.runAdmitted(job, () -> refresh(view.id(), job));
                    } catch (RuntimeException e) {
                        LOG.debug("The refresh of {} will be run again", view.name(), e);
                    } finally {
                        running.remove(view.id());
                    }
                })
                .start();
    }

    /** Another node may have refreshed the view meanwhile, so this looks at the store's latest state first. */
    private void refresh(UUID id, QueryJob job) {
        UUID request = requests.get(id);
        environment.transactions().settle();
        job.markCaughtUp();
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            QueryContext context = environment.serving(job).context(pin.snapshot(), job.database(), job.settings());
            pin.snapshot()
                    .table(id)
                    .flatMap(table -> context.catalog().find(table.name()))
                    .ifPresent(table -> {
                        RefreshableView view = new RefreshableView(table, context);
                        boolean isDue = view.status() == Status.DUE;
                        if ((isDue || request != null) && new RefreshAttempt(view, isDue).run() && request != null) {
                            requests.remove(id, request);
                        }
                    });
        }
    }

    synchronized void request(UUID view) {
        requests.put(view, UUID.randomUUID());
        startDue();
    }

    boolean isRequested(UUID view) {
        return requests.containsKey(view);
    }

    /** The job of the refresh that runs on this node. */
    public Optional<QueryJob> job(UUID view) {
        return Optional.ofNullable(running.get(view));
    }

    void cancel(UUID view) {
        requests.remove(view);
        job(view).ifPresent(job -> job.cancel(QUERY_WAS_CANCELLED, "The refresh was cancelled"));
    }

    /** Starts no more. Those that run end with the other statements. */
    @Override
    public void close() {
        closed = true;
    }
}
