package dev.penstock.internal.sql.function.geometry;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TUPLE;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.stream.IntStream;

/** Whether a point lies in a shape on a plane. */
public final class PolygonFunctions {
    private static final Type POINT = new TupleType(List.of(FLOAT64, FLOAT64));
    private static final Type RING = new ArrayType(POINT);

    /** The outer ring, and then the holes. */
    private static final Type POLYGON = new ArrayType(RING);

    private static final Type MULTIPOLYGON = new ArrayType(POLYGON);
    private static final int ELLIPSE_ARGUMENTS = 4;

    private enum Location {
        INSIDE,
        ON_EDGE,
        OUTSIDE
    }

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("pointInPolygon").takes(TUPLE, ARRAY).repeated(ARRAY).by(PolygonFunctions::inPolygon),
            scalar("pointInEllipses")
                    .takes(NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER)
                    .repeated(NUMBER)
                    .with(PROPAGATES_NULLS)
                    .by(PolygonFunctions::inEllipses));

    private PolygonFunctions() {}

    /** The arguments after the point are the rings of one polygon, several polygons, or one array of polygons. */
    private static Term inPolygon(Arguments arguments) {
        int depth = depth(arguments.type(1));
        if (depth(arguments.type(0)) != 0
                || depth < 1
                || depth > 3
                || (depth == 3 && arguments.count() > 2)
                || arguments.types().stream().skip(1).anyMatch(type -> depth(type) != depth)) {
            throw arguments.illegalTypes();
        }
        List<Term> parts = Casts.each(
                List.of(RING, POLYGON, MULTIPOLYGON).get(depth - 1),
                arguments.all().subList(1, arguments.count()));
        Term shape = depth == 3
                ? parts.get(0)
                : arguments.call("array", depth == 2 ? parts : List.of(arguments.call("array", parts)));
        Term point = Casts.to(POINT, arguments.get(0));
        if (!IntStream.range(1, arguments.count()).allMatch(arguments::isConstantInClickHouse)) {
            return Terms.kernel(UINT8, input -> test(input, input.arrays(1), false), point, shape);
        }
        ArrayColumn constant = (ArrayColumn) Column.of(MULTIPOLYGON);
        constant.append(arguments.constant(shape));
        return Terms.kernel(UINT8, input -> test(input, constant, true), point);
    }

    /** How many arrays lie around the points, or a negative number if the type has no points. */
    private static int depth(Type type) {
        if (type instanceof ArrayType array) {
            return depth(array.element()) + 1;
        }
        return type instanceof TupleType tuple
                        && tuple.elements().size() == 2
                        && tuple.elements().stream().allMatch(Type::isNumber)
                ? 0
                : Integer.MIN_VALUE;
    }

    /** As in ClickHouse, a constant shape has its edges, and any other has only those at its left and its bottom. */
    private static Column test(KernelInput input, ArrayColumn shapes, boolean isConstant) {
        DoubleColumn xs = coordinates(input.column(0), 0);
        DoubleColumn ys = coordinates(input.column(0), 1);
        ArrayColumn polygons = (ArrayColumn) shapes.elements();
        return LongColumn.of(input.rowCount(), row -> {
            int shape = isConstant ? 0 : row;
            for (int polygon = shapes.start(shape); polygon < shapes.end(shape); polygon++) {
                if (contains(polygons, polygon, xs.getDouble(row), ys.getDouble(row), isConstant)) {
                    return 1;
                }
            }
            return 0;
        });
    }

    private static boolean contains(ArrayColumn polygons, int polygon, double x, double y, boolean findsEdges) {
        ArrayColumn rings = (ArrayColumn) polygons.elements();
        int outer = polygons.start(polygon);
        boolean isInside = outer < polygons.end(polygon) && locate(rings, outer, x, y, findsEdges) != Location.OUTSIDE;
        for (int hole = outer + 1; isInside && hole < polygons.end(polygon); hole++) {
            isInside = locate(rings, hole, x, y, findsEdges) != Location.INSIDE;
        }
        return isInside;
    }

    /** A point is inside if a ray from it to the right crosses an odd number of edges. */
    private static Location locate(ArrayColumn rings, int ring, double x, double y, boolean findsEdges) {
        DoubleColumn xs = coordinates(rings.elements(), 0);
        DoubleColumn ys = coordinates(rings.elements(), 1);
        boolean isInside = false;
        for (int to = rings.start(ring), from = rings.end(ring) - 1; to < rings.end(ring); from = to++) {
            double fromX = xs.getDouble(from);
            double fromY = ys.getDouble(from);
            double toX = xs.getDouble(to);
            double toY = ys.getDouble(to);
            if (findsEdges
                    && isBetween(y, fromY, toY)
                    && isBetween(x, fromX, toX)
                    && (toX - fromX) * (y - fromY) == (toY - fromY) * (x - fromX)) {
                return Location.ON_EDGE;
            }
            isInside ^= (fromY > y) != (toY > y) && x < (toX - fromX) * (y - fromY) / (toY - fromY) + fromX;
        }
        return isInside ? Location.INSIDE : Location.OUTSIDE;
    }

    private static boolean isBetween(double value, double first, double second) {
        return first <= second ? first <= value && value <= second : second <= value && value <= first;
    }

    private static DoubleColumn coordinates(Column points, int axis) {
        return (DoubleColumn) ((TupleColumn) points).elements().get(axis);
    }

    private static Term inEllipses(Arguments arguments) {
        if (arguments.count() % ELLIPSE_ARGUMENTS != 2) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function pointInEllipses takes x and y, and then a center and two radii for each ellipse");
        }
        ColumnKernel kernel = input -> LongColumn.of(input.rowCount(), row -> {
            for (int first = 2; first < input.argumentCount(); first += ELLIPSE_ARGUMENTS) {
                double x =
                        (input.doubles(0).getDouble(row) - input.doubles(first).getDouble(row))
                                / input.doubles(first + 2).getDouble(row);
                double y = (input.doubles(1).getDouble(row)
                                - input.doubles(first + 1).getDouble(row))
                        / input.doubles(first + 3).getDouble(row);
                if (x * x + y * y <= 1) {
                    return 1;
                }
            }
            return 0;
        });
        return KernelCall.of(UINT8, kernel, Casts.each(FLOAT64, arguments.all()));
    }
}
