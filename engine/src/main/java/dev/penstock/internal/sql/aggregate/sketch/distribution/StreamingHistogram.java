package dev.penstock.internal.sql.aggregate.sketch.distribution;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The sketch of {@code histogram}, by Ben-Haim and Tom-Tov: points, each a mean and a weight. Whenever there are twice as
 * many as bins, the closest neighbours are joined until there is one for each bin.
 */
public final class StreamingHistogram implements Sketch {
    private static final int POINT_BYTES = 40;

    /** Means that differ by less than this share of their sum make one bin. */
    private static final double NEGLIGIBLE = 10 * Math.ulp(1.0);

    private record Point(double mean, double weight) {
        Point plus(Point other) {
            double sum = other.weight + weight;
            return new Point(mean + other.weight * (other.mean - mean) / sum, sum);
        }
    }

    private final int binCount;
    private final List<Point> points = new ArrayList<>();
    private double least = Double.MAX_VALUE;
    private double greatest = -Double.MAX_VALUE;

    public StreamingHistogram(int binCount) {
        this.binCount = binCount;
    }

    public void add(double value, double weight) {
        if (!Double.isFinite(value)) {
            throw new DataException(
                    INCORRECT_DATA,
                    "Function histogram takes no inf or nan. Leave them out with histogramIf and isFinite");
        }
        points.add(new Point(value, weight));
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
        if (points.size() >= 2 * binCount) {
            compress(points);
        }
    }

    private void compress(List<Point> all) {
        all.sort(Comparator.comparingDouble(Point::mean));
        while (all.size() > binCount) {
            int closest = 0;
            double shortest = Double.POSITIVE_INFINITY;
            for (int i = 0; i + 1 < all.size(); i++) {
                double gap = all.get(i + 1).mean() - all.get(i).mean();
                if (gap < shortest) {
                    closest = i;
                    shortest = gap;
                }
            }
            joinWithNext(all, closest);
        }
    }

    private static void joinWithNext(List<Point> all, int index) {
        all.set(index, all.get(index).plus(all.remove(index + 1)));
    }

    /** Each bin is its lower bound, its upper bound and its height, which is smoothed with those of its neighbours. */
    public List<List<Double>> bins() {
        List<Point> all = new ArrayList<>(points);
        compress(all);
        int at = 0;
        while (at + 1 < all.size()) {
            double mean = all.get(at).mean();
            double next = all.get(at + 1).mean();
            if (mean + Math.abs((mean + next) * NEGLIGIBLE) >= next) {
                joinWithNext(all, at);
            } else {
                at++;
            }
        }
        List<List<Double>> bins = new ArrayList<>();
        for (int i = 0; i < all.size(); i++) {
            Point point = all.get(i);
            Point before = all.get(Math.max(0, i - 1));
            Point after = all.get(Math.min(all.size() - 1, i + 1));
            bins.add(List.of(
                    i == 0 ? least : (point.mean() + before.mean()) / 2,
                    i == all.size() - 1 ? greatest : (point.mean() + after.mean()) / 2,
                    ((before.weight() + point.weight() * 3) / 4 + (after.weight() + point.weight() * 3) / 4) / 2));
        }
        return bins;
    }

    @Override
    public void merge(SketchStateReader state) {
        least = Math.min(least, state.readDouble());
        greatest = Math.max(greatest, state.readDouble());
        double[] means = state.readDoubles();
        double[] weights = state.readDoubles();
        for (int i = 0; i < means.length; i++) {
            add(means[i], weights[i]);
        }
    }

    @Override
    public void write(SketchStateWriter state) {
        state.writeDouble(least);
        state.writeDouble(greatest);
        state.writeDoubles(points.stream().mapToDouble(Point::mean).toArray(), points.size());
        state.writeDoubles(points.stream().mapToDouble(Point::weight).toArray(), points.size());
    }

    @Override
    public boolean isEmpty() {
        return points.isEmpty();
    }

    @Override
    public long sizeBytes() {
        return (long) POINT_BYTES * points.size();
    }

    public void readBinary(BinaryInput input) {
        least = input.littleEndianDouble();
        greatest = input.littleEndianDouble();
        for (int left = ValueCodec.atMost(input.varint(), 2 * binCount); left > 0; left--) {
            double mean = input.littleEndianDouble();
            double weight = input.littleEndianDouble();
            if (!(weight > 0 && Double.isFinite(weight))) {
                throw ValueCodec.damaged("has a point of weight " + weight);
            }
            add(mean, weight);
        }
    }

    public void writeBinary(BinaryOutput output) {
        output.littleEndianDouble(least);
        output.littleEndianDouble(greatest);
        output.varint(points.size());
        for (Point point : points) {
            output.littleEndianDouble(point.mean());
            output.littleEndianDouble(point.weight());
        }
    }
}
