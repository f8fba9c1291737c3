package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.MAP;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import com.google.common.primitives.UnsignedLongs;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.ArrayList;
import java.util.List;

/** Functions that treat an array or a map as a series: its runs of neighbours, and the keys that it lacks. */
public final class SeriesFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("arrayShingles")
                    .takes(ARRAY, INTEGER)
                    .by(arguments -> KernelCall.of(
                            new ArrayType(ContainerTerms.withoutLowCardinality(arguments.type(0))),
                            SeriesFunctions::shingles,
                            arguments.all())),
            scalar("mapPopulateSeries").takes(MAP).optional(INTEGER).by(SeriesFunctions::populate),
            scalar("mapPopulateSeries").takes(ARRAY, ARRAY).optional(INTEGER).by(SeriesFunctions::populateArrays));

    private SeriesFunctions() {}

    private static Column shingles(KernelInput input) {
        ArrayColumn arrays = input.arrays(0);
        Column elements = Column.of(Types.element(input.type(0)));
        ArrayColumn shingles = new ArrayColumn(elements);
        ArrayColumn result = new ArrayColumn(shingles);
        for (int row = 0; row < input.rowCount(); row++) {
            long length = input.longs(1).getLong(row);
            int size = arrays.end(row) - arrays.start(row);
            if (length < 1 || length > size) {
                throw new DataException(
                        BAD_ARGUMENTS, "The shingles of arrayShingles must have a length from 1 to that of the array");
            }
            requireRoom("arrayShingles", elements.size() + length * (size - length + 1));
            for (int first = arrays.start(row); first + length <= arrays.end(row); first++) {
                elements.addAll(arrays.elements(), first, first + (int) length);
                shingles.endValue();
            }
            result.endValue();
        }
        return result;
    }

    private static Term populateArrays(Arguments arguments) {
        List<Term> operands = new ArrayList<>(arguments.all().subList(1, arguments.count()));
        operands.set(0, arguments.call("mapFromArrays", arguments.get(0), arguments.get(1)));
        return MapFunctions.keysAndValues(arguments.call("mapPopulateSeries", operands));
    }

    private static Term populate(Arguments arguments) {
        MapType map = (MapType) ContainerTerms.withoutLowCardinality(arguments.type(0));
        if (!map.key().isInteger() || !map.value().isInteger()) {
            throw arguments.illegalTypes();
        }
        List<Term> operands = new ArrayList<>(List.of(arguments.call("mapSort", arguments.get(0))));
        if (arguments.count() > 1) {
            operands.add(arguments.call(
                    "accurateCast", arguments.get(1), Constant.of(map.key().toString())));
        }
        // Flipping the highest bit makes unsigned keys compare as signed ones do.
        long flip = map.key() == UINT64 ? Long.MIN_VALUE : 0;
        return KernelCall.of(map, input -> populated(input, flip), operands);
    }

    /** The maps are sorted by key and then by value. A repeated key keeps its least value. */
    private static Column populated(KernelInput input, long flip) {
        ArrayColumn maps = input.arrays(0);
        LongColumn givenKeys =
                (LongColumn) ((TupleColumn) maps.elements()).elements().get(0);
        LongColumn givenValues =
                (LongColumn) ((TupleColumn) maps.elements()).elements().get(1);
        LongColumn keys = new LongColumn();
        LongColumn values = new LongColumn();
        ArrayColumn result = new ArrayColumn(new TupleColumn(List.of(keys, values)));
        for (int row = 0; row < input.rowCount(); row++) {
            int start = maps.start(row);
            int end = maps.end(row);
            if (start < end) {
                long first = givenKeys.getLong(start);
                long last = input.argumentCount() > 1 ? input.longs(1).getLong(row) : givenKeys.getLong(end - 1);
                long count =
                        (last ^ flip) < (first ^ flip) ? 0 : UnsignedLongs.min(last - first, Integer.MAX_VALUE) + 1;
                requireRoom("mapPopulateSeries", keys.size() + count);
                for (int step = 0, given = start; step < count; step++) {
                    keys.add(first + step);
                    values.add(
                            given < end && givenKeys.getLong(given) == first + step ? givenValues.getLong(given) : 0);
                    while (given < end && givenKeys.getLong(given) == first + step) {
                        given++;
                    }
                }
            }
            result.endValue();
        }
        return result;
    }

    private static void requireRoom(String function, long elementCount) {
        if (elementCount > ContainerTerms.LONGEST_MADE_ARRAY) {
            throw new DataException(
                    TOO_LARGE_ARRAY_SIZE,
                    "Function " + function + " makes at most " + ContainerTerms.LONGEST_MADE_ARRAY
                            + " elements for a block of rows");
        }
    }
}
