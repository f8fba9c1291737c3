package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.primitives.Longs;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The area under a classifier's ROC curve, or under its curve of precision and recall, from an array of scores and one of
 * labels. A label above zero is a positive.
 *
 * <p>A last array makes the result the share of one partition of the scores. It has the true and the false positives among
 * all higher scores, and then the positives, and for ROC the negatives, of all partitions.
 */
public final class CurveAreaFunctions {
    private static final ParameterType SCORES =
            arrayOf("numbers", type -> type.isInteger() || type.kind() == TypeKind.FLOAT);
    private static final ParameterType LABELS = arrayOf(
            "numbers or Enums",
            type -> type.isInteger() || type.kind() == TypeKind.FLOAT || type.kind() == TypeKind.ENUM);
    private static final ParameterType COUNTS = arrayOf("integers", Type::isInteger);
    private static final ParameterType FLAG = new ParameterType("Bool", type -> type == SimpleType.BOOL);

    private enum Curve {
        ROC(4),
        PRECISION_RECALL(3);

        private final int countsOfPartition;

        Curve(int countsOfPartition) {
            this.countsOfPartition = countsOfPartition;
        }

        /** The area of the step that ends at so many true and false positives, with the axes counted in examples. */
        double step(long trues, long falses, long truesBefore, long falsesBefore) {
            return this == ROC
                    ? (falses - falsesBefore) * (double) (trues + truesBefore) / 2
                    : (double) trues / (trues + falses) * (trues - truesBefore);
        }

        double scaled(double area, long positives, long negatives) {
            if (positives == 0 || (this == ROC && negatives == 0)) {
                return undefined();
            }
            return this == ROC ? area / positives / negatives : area / positives;
        }

        double undefined() {
            return this == ROC ? Double.NaN : 0;
        }
    }

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("arrayROCAUC", "arrayAUC")
                    .takes(SCORES, LABELS)
                    .optional(FLAG, COUNTS)
                    .by(arguments ->
                            bind(arguments, Curve.ROC, arguments.count() < 3 || arguments.constantLong(2) != 0, 3)),
            scalar("arrayAUCPR", "arrayPRAUC")
                    .takes(SCORES, LABELS)
                    .optional(COUNTS)
                    .by(arguments -> bind(arguments, Curve.PRECISION_RECALL, true, 2)));

    private CurveAreaFunctions() {}

    private static ParameterType arrayOf(String description, Predicate<Type> element) {
        return new ParameterType(
                "Array of " + description, type -> type instanceof ArrayType array && element.test(array.element()));
    }

    private static Term bind(Arguments arguments, Curve curve, boolean scales, int countsIndex) {
        Type counts = new ArrayType(INT64);
        ColumnKernel kernel = input -> DoubleColumn.of(
                input.rowCount(),
                row -> area(curve, scales, input.arrays(0), input.arrays(1), counts(curve, input.arrays(2), row), row));
        return Terms.kernel(
                FLOAT64,
                kernel,
                Casts.to(new ArrayType(FLOAT64), arguments.get(0)),
                Terms.mapElements(arguments.get(1), label -> Terms.condition("{0} > 0", Casts.asNumber(label))),
                countsIndex < arguments.count()
                        ? Casts.to(counts, arguments.get(countsIndex))
                        : new Constant(counts, Collections.nCopies(curve.countsOfPartition, 0L)));
    }

    /** Always four, of which precision and recall use three. */
    private static long[] counts(Curve curve, ArrayColumn arrays, int row) {
        long[] counts = IntStream.range(arrays.start(row), arrays.end(row))
                .mapToLong(((LongColumn) arrays.elements())::getLong)
                .toArray();
        if (counts.length != curve.countsOfPartition || Longs.min(counts) < 0) {
            throw new DataException(
                    BAD_ARGUMENTS,
                    "The offsets of a partition must be " + curve.countsOfPartition + " counts that are not negative");
        }
        return Arrays.copyOf(counts, Curve.ROC.countsOfPartition);
    }

    private static double area(
            Curve curve, boolean scales, ArrayColumn scores, ArrayColumn labels, long[] counts, int row) {
        if (scores.end(row) != labels.end(row)) {
            throw new DataException(BAD_ARGUMENTS, "There must be as many labels as scores");
        }
        double[] positives = sortedScores(scores, labels, row, 1);
        double[] negatives = sortedScores(scores, labels, row, 0);
        if (positives.length + negatives.length == 0) {
            return curve.undefined();
        }
        long trues = counts[0];
        long falses = counts[1];
        double area = 0;
        // Each step lowers the threshold to the next score, and takes all the examples that have it.
        for (int positive = positives.length, negative = negatives.length; positive + negative > 0; ) {
            double threshold = Math.max(highest(positives, positive), highest(negatives, negative));
            long truesBefore = trues;
            long falsesBefore = falses;
            for (; positive > 0 && positives[positive - 1] == threshold; positive--) {
                trues++;
            }
            for (; negative > 0 && negatives[negative - 1] == threshold; negative--) {
                falses++;
            }
            area += curve.step(trues, falses, truesBefore, falsesBefore);
        }
        return scales
                ? curve.scaled(area, counts[2] > 0 ? counts[2] : trues, counts[3] > 0 ? counts[3] : falses)
                : area;
    }

    private static double[] sortedScores(ArrayColumn scores, ArrayColumn labels, int row, long label) {
        double[] sorted = IntStream.range(scores.start(row), scores.end(row))
                .filter(i -> ((LongColumn) labels.elements()).getLong(i) == label)
                .mapToDouble(((DoubleColumn) scores.elements())::getDouble)
                .toArray();
        Arrays.sort(sorted);
        if (Double.isNaN(highest(sorted, sorted.length))) {
            throw new DataException(BAD_ARGUMENTS, "A score cannot be nan");
        }
        return sorted;
    }

    private static double highest(double[] sorted, int count) {
        return count == 0 ? Double.NEGATIVE_INFINITY : sorted[count - 1];
    }
}
