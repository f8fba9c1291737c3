package dev.penstock.server.metrics;

import com.google.common.primitives.Doubles;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds Prometheus's metric families that have a series for each of some rows of a system table. */
record MetricFamilies(List<MetricRow> rows) {
    private static final String PREFIX = "penstock_";

    MetricSnapshot gauge(String name, String help, String column) {
        return gauge(name, help, row -> row.number(column));
    }

    MetricSnapshot gauge(String name, String help, ToDoubleFunction<MetricRow> value) {
        return new GaugeSnapshot(
                new MetricMetadata(PREFIX + name, help),
                series(row -> new GaugeDataPointSnapshot(value.applyAsDouble(row), row.labels(), null)));
    }

    MetricSnapshot counter(String name, String help, String column) {
        return counter(name, help, row -> row.number(column));
    }

    /** The name gains {@code _total}. */
    MetricSnapshot counter(String name, String help, ToDoubleFunction<MetricRow> value) {
        return new CounterSnapshot(
                new MetricMetadata(PREFIX + name, help),
                series(row -> new CounterDataPointSnapshot(value.applyAsDouble(row), row.labels(), null, 0)));
    }

    /** The last three arguments name columns. The bucket counts are cumulative. */
    MetricSnapshot histogram(String name, String help, String bounds, String counts, String sum) {
        return new HistogramSnapshot(
                new MetricMetadata(PREFIX + name, help),
                series(row -> HistogramDataPointSnapshot.builder()
                        .labels(row.labels())
                        .classicHistogramBuckets(ClassicHistogramBuckets.of(
                                Doubles.toArray(row.numbers(bounds)), bucketCounts(row.numbers(counts))))
                        .sum(row.number(sum))
                        .build()));
    }

    /** For the rows that a function makes of each of these, such as with one more label. */
    MetricFamilies flatMap(Function<MetricRow, Stream<MetricRow>> change) {
        return new MetricFamilies(rows.stream().flatMap(change).toList());
    }

    private static long[] bucketCounts(List<Number> counts) {
        return IntStream.range(0, counts.size())
                .mapToLong(i -> counts.get(i).longValue()
                        - (i == 0 ? 0 : counts.get(i - 1).longValue()))
                .toArray();
    }

    /** In a rebalance two consumers can name one partition, and a repeated series would fail the whole scrape. */
    private <T> Collection<T> series(Function<MetricRow, T> point) {
        Map<Labels, T> byLabels = new LinkedHashMap<>();
        rows.forEach(row -> byLabels.computeIfAbsent(row.labels(), labels -> point.apply(row)));
        return byLabels.values();
    }
}
