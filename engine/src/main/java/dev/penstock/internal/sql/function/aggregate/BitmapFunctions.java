package dev.penstock.internal.sql.function.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import com.google.common.primitives.Longs;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.aggregate.AggregateDefinition;
import dev.penstock.internal.sql.aggregate.BitmapAggregates;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import dev.penstock.internal.sql.aggregate.sketch.distinct.Bitmap;
import dev.penstock.internal.sql.aggregate.sketch.distinct.BitmapKernels;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The scalar functions over the states of {@code groupBitmap}. Bounds compare as unsigned numbers. */
public final class BitmapFunctions {
    private static final long LONGEST_ARRAY = 50_000_000;

    private static final ParameterType BITMAP =
            new ParameterType("Bitmap", AggregateDefinition.Operand.BITMAP::accepts);
    private static final ParameterType INTEGERS = new ParameterType(
            "Array(Integer)",
            type -> type instanceof ArrayType array
                    && (array.element().isInteger() || array.element() == SimpleType.NOTHING));

    /** Gets the arguments of one row, with each bitmap as a {@link Bitmap}, and may return one. */
    private interface Body {
        Object apply(Object[] arguments, IntegerType element);
    }

    public static final List<FunctionDefinition> ROWS = Stream.of(
                    Stream.of(
                            scalar("bitmapBuild").takes(INTEGERS).by(BitmapFunctions::build),
                            scalar("bitmapToArray")
                                    .takes(BITMAP)
                                    .by(arguments -> call(
                                            arguments,
                                            new ArrayType(element(arguments)),
                                            (row, type) -> toArray(first(row), type))),
                            scalar("bitmapCardinality")
                                    .takes(BITMAP)
                                    .by(giving(UINT64, (row, type) -> first(row).cardinality())),
                            scalar("bitmapMin")
                                    .takes(BITMAP)
                                    .by(giving(
                                            UINT64,
                                            (row, type) -> first(row)
                                                    .numbers()
                                                    .findFirst()
                                                    .orElse(type.bits() == Long.SIZE ? -1 : UINT32.wrap(-1)))),
                            scalar("bitmapMax")
                                    .takes(BITMAP)
                                    .by(giving(UINT64, (row, type) -> first(row).greatest())),
                            scalar("bitmapContains")
                                    .takes(BITMAP, ParameterType.INTEGER)
                                    .by(giving(
                                            UINT8,
                                            (row, type) -> flag(first(row).contains((Long) row[1])))),
                            scalar("bitmapHasAny")
                                    .takes(BITMAP, BITMAP)
                                    .by(giving(
                                            UINT8,
                                            (row, type) -> flag(combined(row, Bitmap.Operation.AND)
                                                            .cardinality()
                                                    > 0))),
                            scalar("bitmapHasAll")
                                    .takes(BITMAP, BITMAP)
                                    .by(giving(
                                            UINT8,
                                            (row, type) -> flag(((Bitmap) row[1])
                                                            .combined(Bitmap.Operation.AND_NOT, first(row))
                                                            .cardinality()
                                                    == 0))),
                            subset(
                                    "bitmapSubsetInRange",
                                    (numbers, start, end) -> from(numbers, start)
                                            .takeWhile(number -> Long.compareUnsigned(number, end) < 0)),
                            subset(
                                    "bitmapSubsetLimit",
                                    (numbers, start, limit) ->
                                            from(numbers, start).limit(count(limit))),
                            subset(
                                    "subBitmap",
                                    (numbers, offset, limit) ->
                                            numbers.skip(count(offset)).limit(count(limit))),
                            scalar("bitmapTransform")
                                    .takes(BITMAP, INTEGERS, INTEGERS)
                                    .by(givingBitmap(BitmapFunctions::transform))),
                    combining("bitmapAnd", Bitmap.Operation.AND),
                    combining("bitmapOr", Bitmap.Operation.OR),
                    combining("bitmapXor", Bitmap.Operation.XOR),
                    combining("bitmapAndnot", Bitmap.Operation.AND_NOT))
            .flatMap(rows -> rows)
            .toList();

    private interface Subset {
        LongStream of(LongStream numbers, long first, long second);
    }

    private BitmapFunctions() {}

    private static Stream<FunctionDefinition> combining(String name, Bitmap.Operation operation) {
        return Stream.of(
                scalar(name).takes(BITMAP, BITMAP).by(givingBitmap((row, type) -> combined(row, operation))),
                scalar(name + "Cardinality")
                        .takes(BITMAP, BITMAP)
                        .by(giving(
                                UINT64, (row, type) -> combined(row, operation).cardinality())));
    }

    private static FunctionDefinition subset(String name, Subset subset) {
        return scalar(name)
                .takes(BITMAP, ParameterType.INTEGER, ParameterType.INTEGER)
                .by(givingBitmap(
                        (row, type) -> Bitmap.of(subset.of(first(row).numbers(), (Long) row[1], (Long) row[2]))));
    }

    private static LongStream from(LongStream numbers, long start) {
        return numbers.filter(number -> Long.compareUnsigned(number, start) >= 0);
    }

    private static long count(long unsigned) {
        return unsigned < 0 ? Long.MAX_VALUE : unsigned;
    }

    private static long flag(boolean holds) {
        return holds ? 1 : 0;
    }

    private static Bitmap first(Object[] row) {
        return (Bitmap) row[0];
    }

    private static Bitmap combined(Object[] row, Bitmap.Operation operation) {
        return first(row).combined(operation, (Bitmap) row[1]);
    }

    private static Term build(Arguments arguments) {
        Type element = Types.element(arguments.type(0));
        if (!element.isInteger()) {
            throw arguments.illegalTypes();
        }
        ColumnKernel kernel =
                BitmapKernels.ofIntegers(IntegerType.of(element)).givingStates().overArrays();
        return Terms.retyped(Terms.kernel(STRING, kernel, arguments.get(0)), BitmapAggregates.type(element));
    }

    private static List<Long> toArray(Bitmap bitmap, IntegerType type) {
        if (bitmap.cardinality() > LONGEST_ARRAY) {
            throw new DataException(
                    TOO_LARGE_ARRAY_SIZE,
                    "Function bitmapToArray gives at most %d numbers, and a bitmap has %d. Take a part with subBitmap"
                            .formatted(LONGEST_ARRAY, bitmap.cardinality()));
        }
        return Longs.asList(bitmap.numbers().map(type::wrap).toArray());
    }

    /** The replacements are made one after another. */
    private static Bitmap transform(Object[] row, IntegerType type) {
        List<?> from = (List<?>) row[1];
        List<?> to = (List<?>) row[2];
        if (from.size() != to.size()) {
            throw new DataException(
                    ILLEGAL_TYPE_OF_ARGUMENT, "The two arrays of function bitmapTransform must have equal sizes");
        }
        Bitmap result = first(row).combined(Bitmap.Operation.OR, new Bitmap());
        for (int i = 0; i < from.size(); i++) {
            if (result.remove((Long) from.get(i))) {
                result.add((Long) to.get(i) & Bitmap.mask(type));
            }
        }
        return result;
    }

    private static Type element(Arguments arguments) {
        return BitmapAggregates.elementType(arguments.type(0));
    }

    private static FunctionBinder giving(Type result, Body body) {
        return arguments -> call(arguments, result, body);
    }

    private static FunctionBinder givingBitmap(Body body) {
        return arguments -> Terms.retyped(call(arguments, STRING, body), BitmapAggregates.type(element(arguments)));
    }

    private static Term call(Arguments arguments, Type result, Body body) {
        Type element = element(arguments);
        if (arguments.types().stream()
                .anyMatch(type -> BITMAP.accepts().test(type)
                        && !BitmapAggregates.elementType(type).equals(element))) {
            throw arguments.illegalTypes();
        }
        Term[] operands = arguments.all().stream()
                .map(argument -> BITMAP.accepts().test(argument.type()) ? BitmapAggregates.written(argument) : argument)
                .toArray(Term[]::new);
        return Terms.kernel(result, input -> compute(input, IntegerType.of(element), body), operands);
    }

    /** A bitmap that equals that of the row before, as a constant does, is not decoded again. */
    private static Column compute(KernelInput input, IntegerType element, Body body) {
        Column results = input.newResult();
        Object[] given = new Object[input.argumentCount()];
        Object[] decoded = new Object[given.length];
        for (int row = 0; row < input.rowCount(); row++) {
            for (int i = 0; i < given.length; i++) {
                Object value = input.get(i, row);
                if (!value.equals(given[i])) {
                    given[i] = value;
                    decoded[i] = value instanceof Bytes state ? Bitmap.of(state) : value;
                }
            }
            Object result = body.apply(decoded, element);
            if (result instanceof Bitmap bitmap) {
                SketchStateWriter.append(bitmap, (BytesColumn) results);
            } else {
                results.append(result);
            }
        }
        return results;
    }
}
