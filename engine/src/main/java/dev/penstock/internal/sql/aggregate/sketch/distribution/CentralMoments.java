package dev.penstock.internal.sql.aggregate.sketch.distribution;

import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;

/**
 * The state of {@code varPopStable} and its siblings. It keeps the means of x and y, and the sums of the products of the
 * distances from those, so that large values with a small spread lose no digits.
 */
public final class CentralMoments implements Sketch {
    /** What ClickHouse gives for too few rows. */
    private static final double UNDEFINED = Double.POSITIVE_INFINITY;

    private double count;
    private double meanX;
    private double meanY;
    private double xx;
    private double yy;
    private double xy;

    /** Adds one point, or a group of points by its size and its means. */
    void add(double size, double x, double y) {
        double distanceX = x - meanX;
        double distanceY = y - meanY;
        count += size;
        meanX += distanceX * size / count;
        meanY += distanceY * size / count;
        xx += size * distanceX * (x - meanX);
        yy += size * distanceY * (y - meanY);
        xy += size * distanceY * (x - meanX);
    }

    /** The variance, if x and y are the same. */
    public double populationCovariance() {
        return count == 0 ? UNDEFINED : xy / count;
    }

    public double sampleCovariance() {
        return count < 2 ? UNDEFINED : xy / (count - 1);
    }

    public double correlation() {
        return count < 2 ? UNDEFINED : xy / Math.sqrt(xx * yy);
    }

    @Override
    public void merge(SketchStateReader state) {
        add(state.readDouble(), state.readDouble(), state.readDouble());
        xx += state.readDouble();
        yy += state.readDouble();
        xy += state.readDouble();
    }

    @Override
    public void write(SketchStateWriter state) {
        for (double number : new double[] {count, meanX, meanY, xx, yy, xy}) {
            state.writeDouble(number);
        }
    }

    @Override
    public boolean isEmpty() {
        return count == 0;
    }

    @Override
    public long sizeBytes() {
        return 6L * Double.BYTES;
    }
}
