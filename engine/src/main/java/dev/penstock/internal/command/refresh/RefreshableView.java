package dev.penstock.internal.command.refresh;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.spi.Host;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A refreshable view as one snapshot has it. */
public record RefreshableView(Table table, QueryContext context) {
    /** The words of {@code system.view_refreshes}. */
    public enum Status {
        DISABLED("Disabled"),
        SCHEDULED("Scheduled"),
        MISSING_DEPENDENCIES("MissingDependencies"),
        WAITING("WaitingForDependencies"),
        DUE("Scheduling");

        private final String word;

        Status(String word) {
            this.word = word;
        }

        public String word() {
            return word;
        }
    }

    /** The same view on some node. */
    record Replica(Host host, Table table) {}

    static StoreKey<RefreshState> key(Table view) {
        return StoreKey.REFRESHES.child(view.id());
    }

    /** A view that has just joined its replicas goes on from where they are. */
    public RefreshSchedule schedule() {
        Snapshot snapshot = context.snapshot();
        RefreshState state = snapshot.get(key(table))
                .or(() -> replicas().stream()
                        .flatMap(replica -> snapshot.get(key(replica.table())).stream())
                        .findFirst())
                .orElse(RefreshState.NEW);
        return new RefreshSchedule(table.requireRefresh(), state);
    }

    public Instant due() {
        return schedule().due(table.placement().uuid());
    }

    public Status status() {
        if (table.stopped()) {
            return Status.DISABLED;
        }
        List<RefreshSchedule> others = new ArrayList<>();
        for (TableName name : table.requireRefresh().dependencies()) {
            Optional<Table> other =
                    context.catalog().find(name).filter(found -> found.refresh().isPresent());
            if (other.isEmpty()) {
                return Status.MISSING_DEPENDENCIES;
            }
            others.add(new RefreshableView(other.get(), context).schedule());
        }
        if (due().isAfter(context.now())) {
            return Status.SCHEDULED;
        }
        RefreshSchedule own = schedule();
        return others.stream().anyMatch(other -> own.awaits(other, context.now())) ? Status.WAITING : Status.DUE;
    }

    /** The first live replica runs the refreshes that are due. This only avoids wasted work: the commit decides. */
    boolean isForThisNode() {
        return replicas().stream()
                .filter(replica -> !replica.table().stopped()
                        && context.snapshot()
                                .as(replica.host().id())
                                .catalog()
                                .find(replica.table().name())
                                .isPresent())
                .map(Replica::host)
                .filter(context.transactions()::isLive)
                .limit(1)
                .allMatch(host -> host.id().equals(context.snapshot().hostId()));
    }

    /** This view, and its counterparts on the nodes that share a table that it writes to. One refresh serves them all. */
    List<Replica> replicas() {
        Snapshot snapshot = context.snapshot();
        List<Replica> replicas = new ArrayList<>();
        for (Host host : snapshot.hosts()) {
            if (host.id().equals(snapshot.hostId())) {
                replicas.add(new Replica(host, table));
            } else if (sharesRowsWith(host)) {
                snapshot.tablesOf(host).stream()
                        .filter(this::isCounterpart)
                        .forEach(other -> replicas.add(new Replica(host, other)));
            }
        }
        return replicas;
    }

    /** Views that were created ON CLUSTER are told apart by their statement, so that a RENAME does not part them. */
    private boolean isCounterpart(Table other) {
        boolean byStatement = table.placement().onCluster() && other.placement().onCluster();
        return other.refresh().isPresent()
                && (byStatement
                        ? table.placement().uuid().equals(other.placement().uuid())
                        : table.name().equals(other.name()));
    }

    private boolean sharesRowsWith(Host host) {
        try {
            return pipeline()
                    .tables()
                    .anyMatch(target -> context.storages().rowEntries(target).isPresent()
                            || context.snapshot().hosts(target.id()).contains(host));
        } catch (PenstockException e) {
            // A table is missing, so this node's refresh writes nothing. It fails with the same error.
            return false;
        }
    }

    /** Rows that replace those of the target reach none of its views. */
    ViewPipeline pipeline() {
        Table target = ViewPipeline.target(table, context);
        return table.requireRefresh().appends()
                ? ViewPipeline.into(target, context)
                : new ViewPipeline(target, List.of());
    }
}
