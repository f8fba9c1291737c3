package dev.penstock.internal.sql.function.geometry;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;

import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Distances between places, each given as a longitude and a latitude in degrees. ClickHouse approximates them: it treats
 * the Earth as flat between near meridians, and interpolates in tables. A geodesic library would differ in the fourth digit, so this
 * makes the same approximations.
 */
public final class EarthDistances {
    /** Of the sphere that has the surface of the WGS 84 ellipsoid. */
    private static final double DIAMETER_METERS = 2 * 6371007.180918475;

    private static final double DEGREE_METERS = DIAMETER_METERS * Math.PI / 360;
    private static final double FLAT_BELOW_DEGREES = 13;
    private static final int STEPS = 1024;
    private static final int ARC_STEPS = 512;

    private static final double[] COSINES = table(STEPS, step -> Math.cos(2 * Math.PI * step / STEPS));
    private static final double[] HALF_ARCS = table(ARC_STEPS, step -> Math.asin(Math.sqrt((double) step / ARC_STEPS)));

    /** The unit of a result, with the squared lengths of a degree to the north and to the east at each latitude. */
    private static final class Metric {
        private final double diameter;
        private final double[] north;
        private final double[] east;

        Metric(double diameter, DoubleUnaryOperator northDegree, DoubleUnaryOperator eastDegree) {
            this.diameter = diameter;
            north = squaresByLatitude(northDegree);
            east = squaresByLatitude(eastDegree);
        }

        private static double[] squaresByLatitude(DoubleUnaryOperator length) {
            return table(STEPS, step -> square(length.applyAsDouble(step * (Math.PI / STEPS) - Math.PI / 2)));
        }

        double distance(double fromLongitude, double fromLatitude, double toLongitude, double toLatitude) {
            double across = gap(fromLongitude, toLongitude);
            double up = gap(fromLatitude, toLatitude);
            if (across < FLAT_BELOW_DEGREES) {
                double middle = (fromLatitude + toLatitude + 180) * STEPS / 360;
                int step = (int) middle & (STEPS - 1);
                return Math.sqrt(between(north, step, middle - step) * up * up
                        + between(east, step, middle - step) * across * across);
            }
            double haversine = square(sine(up * (Math.PI / 360)))
                    + cosine(fromLatitude * (Math.PI / 180), 0)
                            * cosine(toLatitude * (Math.PI / 180), 0)
                            * square(sine(across * (Math.PI / 360)));
            return diameter * halfArc(haversine);
        }
    }

    public static final List<FunctionDefinition> ROWS = List.of(
            row("greatCircleAngle", new Metric(360 / Math.PI, latitude -> 1, Math::cos)),
            row(
                    "greatCircleDistance",
                    new Metric(
                            DIAMETER_METERS,
                            latitude -> DEGREE_METERS,
                            latitude -> DEGREE_METERS * Math.cos(latitude))),
            row(
                    "geoDistance",
                    new Metric(
                            DIAMETER_METERS,
                            latitude -> 111132.09 - 566.05 * Math.cos(2 * latitude) + 1.20 * Math.cos(4 * latitude),
                            latitude -> 111415.13 * Math.cos(latitude)
                                    - 94.55 * Math.cos(3 * latitude)
                                    + 0.12 * Math.cos(5 * latitude))));

    private EarthDistances() {}

    private static FunctionDefinition row(String name, Metric metric) {
        ColumnKernel kernel = input -> {
            DoubleColumn fromLongitudes = input.doubles(0);
            DoubleColumn fromLatitudes = input.doubles(1);
            DoubleColumn toLongitudes = input.doubles(2);
            DoubleColumn toLatitudes = input.doubles(3);
            return DoubleColumn.of(
                    input.rowCount(),
                    row -> metric.distance(
                            fromLongitudes.getDouble(row),
                            fromLatitudes.getDouble(row),
                            toLongitudes.getDouble(row),
                            toLatitudes.getDouble(row)));
        };
        return scalar(name)
                .takes(NUMBER, NUMBER, NUMBER, NUMBER)
                .with(PROPAGATES_NULLS)
                .by(arguments -> KernelCall.of(
                        arguments.types().contains(FLOAT64) ? FLOAT64 : FLOAT32,
                        kernel,
                        Casts.each(FLOAT64, arguments.all())));
    }

    private static double[] table(int steps, IntToDoubleFunction function) {
        return IntStream.rangeClosed(0, steps).mapToDouble(function).toArray();
    }

    private static double between(double[] table, int step, double fraction) {
        return table[step] + (table[step + 1] - table[step]) * fraction;
    }

    private static double gap(double first, double second) {
        double degrees = Math.abs(first - second);
        return degrees > 180 ? 360 - degrees : degrees;
    }

    private static double sine(double radians) {
        return cosine(radians, STEPS / 4);
    }

    private static double cosine(double radians, int stepsBack) {
        double position = Math.abs(radians) * (STEPS / Math.PI / 2);
        int step = (int) position;
        return between(COSINES, (step - stepsBack) & (STEPS - 1), position - step);
    }

    /** The arc sine of the square root: by its series for short distances, and exactly for nearly opposite places. */
    private static double halfArc(double haversine) {
        double root = Math.sqrt(haversine);
        if (haversine < 0.122) {
            return root
                    + haversine * root * 0.166666666666666
                    + haversine * haversine * root * 0.075
                    + haversine * haversine * haversine * root * 0.044642857142857;
        }
        double position = haversine * ARC_STEPS;
        return haversine < 0.948 ? between(HALF_ARCS, (int) position, position - (int) position) : Math.asin(root);
    }

    private static double square(double value) {
        return value * value;
    }
}
