package dev.penstock.server.metrics;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row of a system table, with the labels of the series that it gives. */
record MetricRow(Labels labels, Map<String, @Nullable Object> row) {
    /** The columns become labels of the same names. */
    static MetricRow of(Map<String, @Nullable Object> row, String... columns) {
        List<String> names = List.of(columns);
        return new MetricRow(Labels.of(names, Lists.transform(names, name -> String.valueOf(row.get(name)))), row);
    }

    MetricRow with(String label, String value) {
        return new MetricRow(labels.add(label, value), row);
    }

    String text(String column) {
        return String.valueOf(row.get(column));
    }

    double number(String column) {
        return ((Number) requireNonNull(row.get(column), column)).doubleValue();
    }

    List<Number> numbers(String column) {
        return ((List<?>) requireNonNull(row.get(column), column))
                .stream().map(Number.class::cast).toList();
    }
}
