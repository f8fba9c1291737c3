package dev.penstock.server.metrics;

import dev.penstock.internal.Engine;
import dev.penstock.spi.ReleaseVersion;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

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
        MetricFamilies families = new MetricFamilies();
        addNode(families);
        addStreams(families);
        addPartitions(families);
        addTables(families);
        addReplicas(families);
        return families.snapshots();
    }

    private void addNode(MetricFamilies families) {
        families.gauge(
                "version",
                "1, with the version as a label",
                List.of(MetricRow.of(Map.of()).with("version", ReleaseVersion.NUMBER)),
                sample -> 1);
        families.gauge("ready", "1 if the node can commit", engine.unreadiness().isEmpty() ? 1 : 0);
        families.gauge(
                "running_queries",
                "Statements that are running",
                engine.systemTable("processes").size());
    }

    private void addStreams(MetricFamilies families) {
        List<MetricRow> tables = read("kafka_tables", "database", "table");
        families.gauge("kafka_stopped", "1 after SYSTEM STOP or RESTORE", tables, column("is_stopped"));
        families.counter("kafka_messages", "Messages fetched", tables, column("messages"));
        families.counter("kafka_bytes", "Bytes of messages' values decoded", tables, column("bytes"));
        families.counter("kafka_rows", "Rows decoded and committed", tables, column("rows"));
        families.counter("kafka_dead_letters", "Messages committed as dead letters", tables, column("dead_letters"));
        families.counter(
                "kafka_assignments", "Times that a consumer was given its partitions", tables, column("assignments"));
        families.counter(
                "kafka_stage_seconds",
                "Consumers' time in each stage; poll includes waiting for messages",
                tables.stream()
                        .flatMap(table -> STAGES.stream().map(stage -> table.with("stage", stage)))
                        .toList(),
                stage -> stage.number(stage.labels().get("stage") + "_seconds"));
        families.histogram(
                "kafka_commit_seconds",
                "Time to sync a block's parts, copy them to replicas and commit",
                tables,
                "commits.within_seconds",
                "commits.count",
                "commit_seconds");
    }

    private void addPartitions(MetricFamilies families) {
        List<MetricRow> partitions = read("kafka_consumers_info", "database", "table", "topic", "partition");
        families.gauge(
                "kafka_lag_messages",
                "Offsets between the position and the partition's high watermark",
                partitions,
                column("lag"));
        families.gauge(
                "kafka_lag_seconds", "Age of the oldest message not yet committed", partitions, column("lag_seconds"));
        families.gauge(
                "kafka_open_transaction_seconds",
                "How long a producer's open transaction has been seen to hold the partition's last stable offset",
                partitions,
                column("open_transaction_seconds"));
        families.gauge(
                "kafka_partition_state",
                "1, with the partition's state as a label",
                partitions.stream()
                        .map(partition -> partition.with("state", partition.text("state")))
                        .toList(),
                partition -> 1);
    }

    private void addTables(MetricFamilies families) {
        List<MetricRow> tables = engine.systemTable("tables").stream()
                .filter(row -> row.get("active_parts") != null)
                .map(row -> MetricRow.of(row, "database").with("table", String.valueOf(row.get("name"))))
                .toList();
        families.gauge("table_rows", "Rows stored, before any collapse", tables, column("total_rows"));
        families.gauge("table_bytes", "Bytes of the table's parts", tables, column("total_bytes"));
        families.gauge("table_parts", "Active parts", tables, column("active_parts"));
        Map<Labels, Map<String, Long>> parts = read("parts", "database", "table").stream()
                .collect(Collectors.groupingBy(
                        MetricRow::labels,
                        Collectors.groupingBy(part -> part.text("partition_id"), Collectors.counting())));
        families.gauge(
                "table_most_parts_in_partition",
                "Parts in the table's fullest partition; beyond 200, writers are slowed",
                tables,
                table -> parts.getOrDefault(table.labels(), Map.of()).values().stream()
                        .reduce(0L, Math::max)
                        .doubleValue());
    }

    private void addReplicas(MetricFamilies families) {
        List<MetricRow> replicas = read("replicas", "database", "table");
        families.gauge(
                "replica_delay_seconds",
                "Age of the oldest part that this node lacks, or of its loss of ZooKeeper",
                replicas,
                column("absolute_delay"));
        families.gauge(
                "replica_missing_parts", "Parts that this node has yet to fetch", replicas, column("queue_size"));
        families.gauge("replica_lost_parts", "Parts that no replica holds", replicas, column("lost_part_count"));
        families.gauge(
                "replica_under_replicated_parts",
                "Parts that still have fewer copies than they should",
                replicas,
                column("under_replicated_parts"));
        families.gauge(
                "replica_degraded",
                "1 if new parts get fewer copies than they should",
                replicas,
                column("is_degraded"));
    }

    private static ToDoubleFunction<MetricRow> column(String name) {
        return row -> row.number(name);
    }

    private List<MetricRow> read(String table, String... labels) {
        return engine.systemTable(table).stream()
                .map(row -> MetricRow.of(row, labels))
                .toList();
    }
}
