package dev.penstock.server.metrics;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Builds Prometheus's metric families for one scrape, from rows of system tables. */
final class MetricFamilies {
    private static final String PREFIX = "penstock_";

    private final List<MetricSnapshot> families = new ArrayList<>();

    void gauge(String name, String help, double value) {
        gauge(name, help, List.of(MetricRow.of(Map.of())), sample -> value);
    }

    void gauge(String name, String help, List<MetricRow> samples, ToDoubleFunction<MetricRow> value) {
        GaugeSnapshot.Builder family =
                GaugeSnapshot.builder().name(PREFIX + name).help(help);
        distinct(samples)
                .forEach(sample -> family.dataPoint(GaugeDataPointSnapshot.builder()
                        .labels(sample.labels())
                        .value(value.applyAsDouble(sample))
                        .build()));
        families.add(family.build());
    }

    /** The name gains {@code _total}. */
    void counter(String name, String help, List<MetricRow> samples, ToDoubleFunction<MetricRow> value) {
        CounterSnapshot.Builder family =
                CounterSnapshot.builder().name(PREFIX + name).help(help);
        distinct(samples)
                .forEach(sample -> family.dataPoint(CounterDataPointSnapshot.builder()
                        .labels(sample.labels())
                        .value(value.applyAsDouble(sample))
                        .build()));
        families.add(family.build());
    }

    /** The last three arguments name columns. The bucket counts are cumulative. */
    void histogram(String name, String help, List<MetricRow> samples, String bounds, String counts, String sum) {
        HistogramSnapshot.Builder family =
                HistogramSnapshot.builder().name(PREFIX + name).help(help);
        distinct(samples)
                .forEach(sample -> family.dataPoint(HistogramDataPointSnapshot.builder()
                        .labels(sample.labels())
                        .classicHistogramBuckets(ClassicHistogramBuckets.of(
                                sample.numbers(bounds).stream()
                                        .mapToDouble(Number::doubleValue)
                                        .toArray(),
                                bucketCounts(sample.numbers(counts))))
                        .sum(sample.number(sum))
                        .build()));
        families.add(family.build());
    }

    MetricSnapshots snapshots() {
        return new MetricSnapshots(families);
    }

    private static long[] bucketCounts(List<Number> counts) {
        return IntStream.range(0, counts.size())
                .mapToLong(i -> counts.get(i).longValue()
                        - (i == 0 ? 0 : counts.get(i - 1).longValue()))
                .toArray();
    }

    /** In a rebalance two consumers can name one partition, and a repeated series would fail the whole scrape. */
    private static Collection<MetricRow> distinct(List<MetricRow> samples) {
        Map<Labels, MetricRow> byLabels = new LinkedHashMap<>();
        samples.forEach(sample -> byLabels.putIfAbsent(sample.labels(), sample));
        return byLabels.values();
    }
}
