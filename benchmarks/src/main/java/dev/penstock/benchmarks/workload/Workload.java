package dev.penstock.benchmarks.workload;

import java.util.List;
import java.util.stream.Stream;

/**
 * A pipeline from the Kafka table {@code queue} into the table {@code target}.
 *
 * @param columns those of the Kafka table
 * @param tables create all that is downstream of the view
 * @param select the view's query
 * @param progress counts the messages that have landed
 * @param checksum depends on every message, and is not timed
 */
public record Workload(
        String name,
        Messages messages,
        long rowCount,
        String format,
        String columns,
        List<String> tables,
        String select,
        String progress,
        String checksum,
        List<String> queries) {
    public Workload times(int factor) {
        return new Workload(
                name, messages, rowCount * factor, format, columns, tables, select, progress, checksum, queries);
    }

    /** For a workload whose tables have no settings yet. */
    public Workload with(long rows, String tableSettings) {
        List<String> changed = tables.stream()
                .map(table -> table + " SETTINGS " + tableSettings)
                .toList();
        return new Workload(name, messages, rows, format, columns, changed, select, progress, checksum, queries);
    }

    /** The last one starts the flow. */
    public List<String> statements(String kafkaEngine) {
        return Stream.concat(
                        tables.stream(),
                        Stream.of(
                                "CREATE TABLE queue (" + columns + ") " + kafkaEngine,
                                "CREATE MATERIALIZED VIEW load TO target AS " + select))
                .toList();
    }
}
