package dev.penstock.internal.command.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.command.system.CatalogTables.PartRow;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Shard;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.keeper.Znode;
import dev.penstock.internal.parts.replica.LocalParts;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.parts.replica.PeerHealth;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.spi.Host;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The system tables that describe the cluster, its replicas and its store. */
public record ClusterTables(
        Transactions transactions, LocalParts parts, PartCopier copier, PeerHealth health, InstantSource clock) {
    /** These hold definitions, which may have passwords, the hashes of passwords, or users' rows. */
    private static final Pattern HIDDEN =
            Pattern.compile(".*/(tables|tabledisks|outboxes|collections|tasks|log|batches|rows|access/\\w+)");

    private record HostRow(Host host, Shard shard, Snapshot snapshot) {
        Host.Profile profile() {
            return host.profile();
        }
    }

    private record ReplicaRow(Table table, Snapshot snapshot, List<Part> missing) {
        List<Host> hosts() {
            return snapshot.hosts(table.id());
        }

        long missingInserts() {
            return missing.stream()
                    .filter(part -> part.firstBlock() == part.lastBlock())
                    .count();
        }
    }

    private record TaskRow(DdlTask task, Host host) {
        Optional<DdlTask.Result> result() {
            return Optional.ofNullable(task.results().get(host.id()));
        }
    }

    /** A lone node has no znodes. */
    public List<SystemTable> all(Supplier<List<Znode>> znodes) {
        return List.of(clusters(), macros(), replicas(), queue(), tasks(), zookeeper(znodes));
    }

    private SystemTable clusters() {
        return new SystemTable.Builder<HostRow>()
                .text(
                        "cluster",
                        row -> row.profile().isLone()
                                ? row.profile().allMacros().get("cluster")
                                : row.profile().cluster())
                .column("shard_num", "UInt32", row -> row.shard().number())
                .text("shard_name", row -> row.host().profile().shard())
                .column("shard_weight", "UInt32", row -> row.shard().weight())
                .column("internal_replication", "UInt8", row -> true)
                .column(
                        "replica_num",
                        "UInt32",
                        row -> 1 + row.shard().replicas().indexOf(row.host()))
                .text("replica_name", row -> row.host().profile().replica())
                .text("host_name", row -> row.host().profile().hostName())
                .text("host_address", row -> row.host().profile().hostName())
                .column("port", "UInt16", row -> row.host().profile().httpPort())
                .column(
                        "is_local",
                        "UInt8",
                        row -> row.host().id().equals(row.snapshot().hostId()))
                .text("user", row -> "default")
                .text("default_database", row -> "")
                .column("errors_count", "UInt32", row -> !health.isHealthy(row.host()))
                .column("is_active", "Nullable(UInt8)", row -> health.isLive(row.host()))
                .build(
                        "clusters",
                        snapshot -> Shard.allOf(snapshot).stream()
                                .flatMap(shard ->
                                        shard.replicas().stream().map(host -> new HostRow(host, shard, snapshot))));
    }

    private static SystemTable macros() {
        return new SystemTable.Builder<Map.Entry<String, String>>()
                .text("macro", Map.Entry::getKey)
                .text("substitution", Map.Entry::getValue)
                .build("macros", snapshot -> snapshot.host().profile().allMacros().entrySet().stream());
    }

    private SystemTable replicas() {
        return new SystemTable.Builder<ReplicaRow>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .text("engine", row -> row.table().engineName())
                .column("is_leader", "UInt8", row -> true)
                .column("can_become_leader", "UInt8", row -> true)
                .column("is_readonly", "UInt8", row -> !transactions.outage().isZero())
                .column(
                        "is_session_expired",
                        "UInt8",
                        row -> !transactions.outage().isZero())
                .column(
                        "is_degraded",
                        "UInt8",
                        row -> copier.isDegraded(row.table().id(), row.snapshot()))
                .column(
                        "under_replicated_parts",
                        "UInt64",
                        row -> row.snapshot()
                                .below(StoreKey.UNDER_REPLICATED.child(
                                        row.table().id()))
                                .size())
                .text("zookeeper_path", row -> row.table().placement().path())
                .text("replica_name", row -> row.table().placement().replica())
                .text(
                        "replica_path",
                        row -> row.table().placement().path() + "/replicas/"
                                + row.table().placement().replica())
                .column("future_parts", "UInt32", row -> 0)
                .column("parts_to_check", "UInt32", row -> 0)
                .column("queue_size", "UInt32", row -> row.missing().size())
                .column("inserts_in_queue", "UInt32", ReplicaRow::missingInserts)
                .column("merges_in_queue", "UInt32", row -> row.missing().size() - row.missingInserts())
                .column(
                        "log_max_index",
                        "UInt64",
                        row -> transactions.known().head().commit())
                .column("log_pointer", "UInt64", row -> row.snapshot().head().commit())
                .column("absolute_delay", "UInt64", this::delaySeconds)
                .column("total_replicas", "UInt32", row -> row.hosts().size())
                .column(
                        "active_replicas",
                        "UInt32",
                        row -> row.hosts().stream().filter(health::isLive).count())
                .column(
                        "lost_part_count",
                        "UInt64",
                        row -> row.missing().stream().filter(this::isLost).count())
                .column("replica_is_active", "Map(String, UInt8)", this::activity)
                .build(
                        "replicas",
                        snapshot -> snapshot.catalog().tables().stream()
                                .filter(table -> table.isReplicated() && !table.isBuiltIn())
                                .map(table -> new ReplicaRow(table, snapshot, missing(table))));
    }

    private List<Object> activity(ReplicaRow row) {
        return row.hosts().stream()
                .<Object>map(host -> List.of(
                        Bytes.of(row.snapshot()
                                .as(host.id())
                                .table(row.table().id())
                                .orElseThrow()
                                .placement()
                                .replica()),
                        health.isLive(host) ? 1L : 0L))
                .toList();
    }

    /** Counts the commits that are known and not yet published too. */
    private List<Part> missing(Table table) {
        return transactions.known().parts(table).stream().filter(parts::lacks).toList();
    }

    private boolean isLost(Part part) {
        return parts.isLost(part.file());
    }

    private long delaySeconds(ReplicaRow row) {
        long now = clock.millis();
        long oldest =
                row.missing().stream().mapToLong(Part::createdMillis).min().orElse(now);
        return Math.max(transactions.outage().toSeconds(), (now - oldest) / 1000);
    }

    /** Also has the parts that a table without replicas has lost. */
    private SystemTable queue() {
        return new SystemTable.Builder<PartRow>()
                .text("database", row -> row.table().name().database())
                .text("table", row -> row.table().name().table())
                .text("replica_name", row -> row.table().placement().replica())
                .text("type", row -> "GET_PART")
                .column("create_time", "DateTime", PartRow::created)
                .text("new_part_name", row -> row.part().name())
                .column("rows", "UInt64", row -> row.part().rowCount())
                .column("is_lost", "UInt8", row -> isLost(row.part()))
                .text(
                        "last_exception",
                        row -> parts.problem(row.part())
                                .map(LocalParts.Problem::text)
                                .orElse(""))
                .build("replication_queue", snapshot -> PartRow.all(snapshot, this::missing));
    }

    private static SystemTable tasks() {
        return new SystemTable.Builder<TaskRow>()
                .text(
                        "entry",
                        row -> String.format(
                                Locale.ROOT, "query-%010d", row.task().number()))
                .text("cluster", row -> row.host().profile().allMacros().get("cluster"))
                .text("host", row -> row.host().profile().hostName())
                .column("port", "UInt16", row -> row.host().profile().httpPort())
                .text("status", row -> row.result().isPresent() ? "Finished" : "Inactive")
                .column(
                        "exception_code",
                        "Nullable(UInt16)",
                        row -> row.result().map(DdlTask.Result::status).orElse(null))
                .column(
                        "exception_text",
                        "Nullable(String)",
                        row -> row.result().map(DdlTask.Result::error).orElse(null))
                .build(
                        "distributed_ddl_queue",
                        snapshot -> snapshot.tasks().stream()
                                .sorted(Comparator.comparingLong(DdlTask::number))
                                .flatMap(task -> snapshot.hosts().stream()
                                        .filter(host -> task.hosts().contains(host.id()))
                                        .map(host -> new TaskRow(task, host))));
    }

    private static SystemTable zookeeper(Supplier<List<Znode>> znodes) {
        return new SystemTable.Builder<Znode>()
                .text("name", Znode::name)
                .text("value", znode -> HIDDEN.matcher(znode.parent()).matches() ? "[HIDDEN]" : znode.value())
                .column("ctime", "DateTime", Znode::created)
                .column("mtime", "DateTime", Znode::modified)
                .column("version", "Int32", Znode::version)
                .column("ephemeralOwner", "Int64", Znode::owner)
                .column("dataLength", "Int32", znode -> znode.value().getBytes(UTF_8).length)
                .column("numChildren", "Int32", Znode::childCount)
                .text("path", Znode::parent)
                .build("zookeeper", snapshot -> znodes.get().stream());
    }
}
