package dev.penstock.internal.sql.function.geometry;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TUPLE;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;

import com.google.common.collect.ObjectArrays;
import com.google.common.collect.Streams;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Norms, distances and products of vectors, which are arrays or tuples of numbers. */
public final class VectorFunctions {
    private static final ParameterType ARRAY_VECTOR = new ParameterType(
            "Array of numbers",
            type -> type instanceof ArrayType array
                    && (array.element().isInteger() || array.element().kind() == TypeKind.FLOAT));
    private static final Type DOUBLES = new ArrayType(FLOAT64);

    private enum Norm {
        L1("L1"),
        L2("L2"),
        L2_SQUARED("L2Squared"),
        L_INFINITY("Linf"),
        LP("Lp");

        private final String stem;

        Norm(String stem) {
            this.stem = stem;
        }

        double add(double total, double element, double power) {
            return switch (this) {
                case L1 -> total + Math.abs(element);
                case L2, L2_SQUARED -> total + element * element;
                case L_INFINITY -> Math.abs(element) > total ? Math.abs(element) : total;
                case LP -> total + Math.pow(Math.abs(element), power);
            };
        }

        double finish(double total, double power) {
            return this == L2 ? Math.sqrt(total) : this == LP ? Math.pow(total, 1 / power) : total;
        }

        /** Only Lp has an argument after its vectors. */
        FunctionDefinition.Builder row(String kind, ParameterType... vectors) {
            ParameterType[] parameters = this == LP ? ObjectArrays.concat(vectors, NUMBER) : vectors;
            return scalar(stem + kind, kind.toLowerCase(Locale.ROOT) + stem)
                    .with(ANY_CASE)
                    .takes(parameters);
        }
    }

    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    Arrays.stream(Norm.values()).flatMap(VectorFunctions::rows),
                    Stream.of(
                            scalar("dotProduct", "scalarProduct", "arrayDotProduct")
                                    .takes(ARRAY_VECTOR, ARRAY_VECTOR)
                                    .by(VectorFunctions::arrayProduct),
                            scalar("dotProduct", "scalarProduct")
                                    .takes(TUPLE, TUPLE)
                                    .by(arguments -> tupleProduct(arguments, arguments.get(0), arguments.get(1))),
                            scalar("cosineDistance", "distanceCosine")
                                    .takes(ARRAY_VECTOR, ARRAY_VECTOR)
                                    .by(arguments -> overArrays(arguments.all(), VectorFunctions::cosineDistances)),
                            scalar("cosineDistance", "distanceCosine")
                                    .takes(TUPLE, TUPLE)
                                    .by(VectorFunctions::tupleCosineDistance)))
            .toList();

    private VectorFunctions() {}

    private static Stream<FunctionDefinition> rows(Norm norm) {
        Stream<FunctionDefinition> measures = Stream.of(
                norm.row("Norm", ARRAY_VECTOR).by(arguments -> arrayNorm(norm, arguments, 1)),
                norm.row("Norm", TUPLE).by(arguments -> tupleNorm(norm, arguments, arguments.get(0))),
                norm.row("Distance", ARRAY_VECTOR, ARRAY_VECTOR).by(arguments -> arrayNorm(norm, arguments, 2)),
                norm.row("Distance", TUPLE, TUPLE)
                        .by(arguments -> Terms.let(
                                arguments.call("tupleMinus", arguments.get(0), arguments.get(1)),
                                difference -> tupleNorm(norm, arguments, difference))));
        FunctionDefinition normalize = norm.row("Normalize", TUPLE)
                .by(arguments ->
                        arguments.call("divide", arguments.get(0), tupleNorm(norm, arguments, arguments.get(0))));
        return norm == Norm.L2_SQUARED ? measures : Stream.concat(measures, Stream.of(normalize));
    }

    private static double power(Arguments arguments) {
        double power = (Double) arguments.constant(Casts.to(FLOAT64, arguments.get(arguments.count() - 1)));
        if (!(power >= 1 && Double.isFinite(power))) {
            throw new PenstockException(ARGUMENT_OUT_OF_BOUND, "The p of an Lp norm must be finite, and at least 1");
        }
        return power;
    }

    /** The norm of one array, or of the difference of two. */
    private static Term arrayNorm(Norm norm, Arguments arguments, int vectorCount) {
        double power = norm == Norm.LP ? power(arguments) : 1;
        return overArrays(arguments.all().subList(0, vectorCount), input -> {
            ArrayColumn arrays = alignedArrays(input);
            DoubleColumn left = elements(input, 0);
            DoubleColumn right = elements(input, vectorCount - 1);
            return DoubleColumn.of(input.rowCount(), row -> {
                double total = 0;
                for (int i = arrays.start(row); i < arrays.end(row); i++) {
                    total = norm.add(
                            total,
                            vectorCount == 1 ? left.getDouble(i) : left.getDouble(i) - right.getDouble(i),
                            power);
                }
                return norm.finish(total, power);
            });
        });
    }

    /** The result is a Float32 where that is the supertype of the elements. */
    private static Term overArrays(List<Term> arrays, ColumnKernel kernel) {
        List<Type> elements =
                arrays.stream().map(array -> Types.element(array.type())).toList();
        boolean isNarrow = elements.contains(FLOAT32)
                && elements.stream()
                        .allMatch(type -> type == FLOAT32
                                || (type.isInteger() && IntegerType.of(type).bits() <= Short.SIZE));
        return KernelCall.of(isNarrow ? FLOAT32 : FLOAT64, kernel, Casts.each(DOUBLES, arrays));
    }

    private static Term arrayProduct(Arguments arguments) {
        List<Term> elements = arguments.types().stream()
                .<Term>map(array -> Variable.fresh(Types.element(array)))
                .toList();
        if (!(arguments.call("multiply", elements).type() instanceof IntegerType integer)) {
            return KernelCall.of(
                    elements.stream().allMatch(element -> element.type() == FLOAT32) ? FLOAT32 : FLOAT64,
                    input -> products(alignedArrays(input), elements(input, 0), elements(input, 1)),
                    Casts.each(DOUBLES, arguments.all()));
        }
        ColumnKernel kernel = input -> {
            ArrayColumn arrays = alignedArrays(input);
            LongColumn left = (LongColumn) arrays.elements();
            LongColumn right = (LongColumn) input.arrays(1).elements();
            return LongColumn.of(input.rowCount(), row -> {
                long total = 0;
                for (int i = arrays.start(row); i < arrays.end(row); i++) {
                    total += left.getLong(i) * right.getLong(i);
                }
                return integer.wrap(total);
            });
        };
        return KernelCall.of(integer, kernel, arguments.all());
    }

    private static Column cosineDistances(KernelInput input) {
        ArrayColumn arrays = alignedArrays(input);
        DoubleColumn both = products(arrays, elements(input, 0), elements(input, 1));
        DoubleColumn left = products(arrays, elements(input, 0), elements(input, 0));
        DoubleColumn right = products(arrays, elements(input, 1), elements(input, 1));
        return DoubleColumn.of(
                input.rowCount(),
                row -> 1 - both.getDouble(row) / Math.sqrt(left.getDouble(row) * right.getDouble(row)));
    }

    private static DoubleColumn products(ArrayColumn arrays, DoubleColumn left, DoubleColumn right) {
        return DoubleColumn.of(arrays.size(), row -> {
            double total = 0;
            for (int i = arrays.start(row); i < arrays.end(row); i++) {
                total += left.getDouble(i) * right.getDouble(i);
            }
            return total;
        });
    }

    /** The first argument, whose offsets also hold for the last. */
    private static ArrayColumn alignedArrays(KernelInput input) {
        ArrayColumn first = input.arrays(0);
        ArrayColumn last = input.arrays(input.argumentCount() - 1);
        for (int row = 0; row < input.rowCount(); row++) {
            if (first.end(row) != last.end(row)) {
                throw new DataException(SIZES_OF_ARRAYS_DONT_MATCH, "Both vectors must have the same length");
            }
        }
        return first;
    }

    private static DoubleColumn elements(KernelInput input, int argument) {
        return (DoubleColumn) input.arrays(argument).elements();
    }

    /** Tuples follow the rules of arithmetic, also in the types of their results. */
    private static Term tupleNorm(Norm norm, Arguments arguments, Term tuple) {
        Stream<Term> sizes = elements(tuple).map(element -> arguments.call("abs", element));
        return switch (norm) {
            case L1 -> fold(arguments, "plus", sizes);
            case L2 -> arguments.call("sqrt", tupleProduct(arguments, tuple, tuple));
            case L2_SQUARED -> tupleProduct(arguments, tuple, tuple);
            case L_INFINITY ->
                fold(
                        arguments,
                        "greatest",
                        sizes.map(size -> Casts.to(size.type().isNullable() ? FLOAT64.nullable() : FLOAT64, size)));
            case LP -> {
                double power = power(arguments);
                Term total = fold(
                        arguments,
                        "plus",
                        sizes.map(size -> arguments.call("pow", size, new Constant(FLOAT64, power))));
                yield arguments.call("pow", total, new Constant(FLOAT64, 1 / power));
            }
        };
    }

    private static Term tupleProduct(Arguments arguments, Term left, Term right) {
        if (elements(left).count() != elements(right).count()) {
            throw arguments.illegalTypes();
        }
        return fold(
                arguments,
                "plus",
                Streams.zip(
                        elements(left), elements(right), (first, second) -> arguments.call("multiply", first, second)));
    }

    private static Term tupleCosineDistance(Arguments arguments) {
        Term norms = fold(
                arguments, "multiply", arguments.all().stream().map(tuple -> tupleNorm(Norm.L2, arguments, tuple)));
        return arguments.call(
                "minus",
                Constant.of(1),
                arguments.call("divide", tupleProduct(arguments, arguments.get(0), arguments.get(1)), norms));
    }

    private static Stream<Term> elements(Term tuple) {
        return IntStream.range(0, ((TupleType) tuple.type()).elements().size()).mapToObj(i -> Terms.element(tuple, i));
    }

    private static Term fold(Arguments arguments, String function, Stream<Term> terms) {
        return terms.reduce((left, right) -> arguments.call(function, left, right))
                .orElseThrow();
    }
}
