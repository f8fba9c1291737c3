package dev.penstock.server.metrics;

import dev.penstock.internal.Engine;
import dev.penstock.spi.ReleaseVersion;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the system tables at each scrape and keeps no state. So the metrics agree with SQL, and a dropped table's
 * series disappear.
 */
final class EngineMetrics implements MultiCollector {
    /** Each has a column {@code <stage>_seconds} in system.kafka_tables. */
    private static final List<String> STAGES = List.of("poll", "decode", "views", "write", "commit");

    private final Engine engine;

    EngineMetrics(Engine engine) {
        this.engine = engine;
    }

    @Override
    public MetricSnapshots collect() {
        return new MetricSnapshots(Stream.of(node(), events(), streams(), partitions(), tables(), replicas(), cache())
                .flatMap(List::stream)
                .toList());
    }

    private List<MetricSnapshot> node() {
        MetricFamilies node = new MetricFamilies(List.of(MetricRow.of(Map.of())));
        MetricFamilies version = node.flatMap(row -> Stream.of(row.with("version", ReleaseVersion.NUMBER)));
        return List.of(
                version.gauge("version", "1, with the version as a label", row -> 1),
                node.gauge(
                        "ready",
                        "1 if the node can commit",
                        row -> engine.unreadiness().isEmpty() ? 1 : 0),
                node.gauge(
                        "running_queries",
                        "Statements that are running",
                        row -> engine.systemTable("processes").size()));
    }

    private List<MetricSnapshot> events() {
        return List.of(read("events", "event").counter("events", "Requests to S3 by kind, and their bytes", "value"));
    }

    private List<MetricSnapshot> streams() {
        MetricFamilies tables = read("kafka_tables", "database", "table");
        MetricFamilies stages = tables.flatMap(table -> STAGES.stream().map(stage -> table.with("stage", stage)));
        return List.of(
                tables.gauge("kafka_stopped", "1 after SYSTEM STOP or RESTORE", "is_stopped"),
                tables.counter("kafka_messages", "Messages fetched", "messages"),
                tables.counter("kafka_bytes", "Bytes of messages' values decoded", "bytes"),
                tables.counter("kafka_rows", "Rows decoded and committed", "rows"),
                tables.counter("kafka_dead_letters", "Messages committed as dead letters", "dead_letters"),
                tables.counter("kafka_assignments", "Times that a consumer was given its partitions", "assignments"),
                stages.counter(
                        "kafka_stage_seconds",
                        "Consumers' time in each stage; poll includes waiting for messages",
                        stage -> stage.number(stage.labels().get("stage") + "_seconds")),
                tables.histogram(
                        "kafka_commit_seconds",
                        "Time to sync a block's parts, copy them to replicas and commit",
                        "commits.within_seconds",
                        "commits.count",
                        "commit_seconds"));
    }

    private List<MetricSnapshot> partitions() {
        MetricFamilies partitions = read("kafka_consumers_info", "database", "table", "topic", "partition");
        MetricFamilies states = partitions.flatMap(row -> Stream.of(row.with("state", row.text("state"))));
        return List.of(
                partitions.gauge(
                        "kafka_lag_messages", "Offsets between the position and the partition's high watermark", "lag"),
                partitions.gauge("kafka_lag_seconds", "Age of the oldest message not yet committed", "lag_seconds"),
                partitions.gauge(
                        "kafka_open_transaction_seconds",
                        "How long a producer's open transaction has been seen to hold the partition's last stable offset",
                        "open_transaction_seconds"),
                states.gauge("kafka_partition_state", "1, with the partition's state as a label", row -> 1));
    }

    private List<MetricSnapshot> tables() {
        MetricFamilies tables = read("tables", "database")
                .flatMap(table -> table.row().get("active_parts") == null
                        ? Stream.empty()
                        : Stream.of(table.with("table", table.text("name"))));
        Map<Labels, Map<String, Long>> parts = read("parts", "database", "table").rows().stream()
                .collect(Collectors.groupingBy(
                        MetricRow::labels,
                        Collectors.groupingBy(part -> part.text("partition_id"), Collectors.counting())));
        return List.of(
                tables.gauge("table_rows", "Rows stored, before any collapse", "total_rows"),
                tables.gauge("table_bytes", "Bytes of the table's parts", "total_bytes"),
                tables.gauge("table_parts", "Active parts", "active_parts"),
                tables.gauge(
                        "table_most_parts_in_partition",
                        "Parts in the table's fullest partition; beyond 200, writers are slowed",
                        table -> parts.getOrDefault(table.labels(), Map.of()).values().stream()
                                .reduce(0L, Math::max)
                                .doubleValue()));
    }

    private List<MetricSnapshot> replicas() {
        MetricFamilies replicas = read("replicas", "database", "table");
        return List.of(
                replicas.gauge(
                        "replica_delay_seconds",
                        "Age of the oldest part that this node lacks, or of its loss of ZooKeeper",
                        "absolute_delay"),
                replicas.gauge("replica_missing_parts", "Parts that this node has yet to fetch", "queue_size"),
                replicas.gauge("replica_lost_parts", "Parts that no replica holds", "lost_part_count"),
                replicas.gauge(
                        "replica_under_replicated_parts",
                        "Parts that still have fewer copies than they should",
                        "under_replicated_parts"),
                replicas.gauge("replica_degraded", "1 if new parts get fewer copies than they should", "is_degraded"));
    }

    private List<MetricSnapshot> cache() {
        MetricFamilies cache = read("filesystem_cache_settings");
        return List.of(
                cache.gauge("filesystem_cache_bytes", "Bytes of remote parts that this node holds", "current_size"),
                cache.gauge("filesystem_cache_limit_bytes", "The most that the cache keeps", "max_size"),
                cache.counter("filesystem_cache_hits", "Reads of a remote part that needed no request", "hits"),
                cache.counter("filesystem_cache_misses", "Reads of a remote part that needed one", "misses"),
                cache.counter("filesystem_cache_hit_bytes", "Bytes that readers found in the cache", "hit_bytes"),
                cache.counter("filesystem_cache_fetched_bytes", "Bytes fetched into the cache", "fetched_bytes"),
                cache.counter("filesystem_cache_evictions", "Files deleted to make room", "evictions"));
    }

    private MetricFamilies read(String table, String... labels) {
        return new MetricFamilies(engine.systemTable(table).stream()
                .map(row -> MetricRow.of(row, labels))
                .toList());
    }
}
