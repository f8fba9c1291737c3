package dev.penstock.internal.sql.function.context;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** {@code byteSize}: the bytes that values take in ClickHouse's memory, where a string or an array has a length of eight bytes. */
public final class ByteSizeFunction {
    public static final List<FunctionDefinition> ROWS = List.of(scalar("byteSize")
            .repeated(ANY)
            .with(SEES_NULLS, DROPS_LOW_CARDINALITY)
            .by(ByteSizeFunction::bind));

    /** The bytes of a range of the rows of a column. */
    private interface Measure {
        long bytes(Column column, int from, int to);
    }

    private ByteSizeFunction() {}

    private static Term bind(Arguments arguments) {
        if (arguments.count() == 0) {
            return Constant.defaultOf(UINT64);
        }
        // A kernel sees no row in which an argument is NULL, so the values come as one tuple.
        Term values = Terms.tuple(arguments.all());
        Measure measure = measure(values.type());
        return Terms.kernel(
                UINT64,
                input -> LongColumn.of(input.rowCount(), row -> measure.bytes(input.column(0), row, row + 1)),
                values);
    }

    private static Measure measure(Type wrapped) {
        Type type = wrapped.bare();
        if (wrapped.isNullable()) {
            Measure values = measure(type);
            return (column, from, to) -> to - from + values.bytes(NullableColumn.valuesOf(column), from, to);
        }
        return switch (type.kind()) {
            case NOTHING -> (column, from, to) -> 0;
            case STRING ->
                (column, from, to) ->
                        lengths(from, to) + ((BytesColumn) column).start(to) - ((BytesColumn) column).start(from);
            case ARRAY, MAP -> ofArrays(measure(Types.element(type)));
            case TUPLE ->
                ofTuples(((TupleType) type)
                        .elements().stream().map(ByteSizeFunction::measure).toList());
            case AGGREGATE_FUNCTION, JSON, DYNAMIC, VARIANT ->
                throw PenstockException.unsupported("byteSize of " + type);
            default -> {
                long width = FixedWidthValues.width(type);
                yield (column, from, to) -> width * (to - from);
            }
        };
    }

    private static Measure ofArrays(Measure elements) {
        return (column, from, to) -> {
            ArrayColumn arrays = (ArrayColumn) column;
            return lengths(from, to) + elements.bytes(arrays.elements(), arrays.start(from), arrays.start(to));
        };
    }

    private static Measure ofTuples(List<Measure> elements) {
        return (column, from, to) -> {
            long bytes = 0;
            for (int i = 0; i < elements.size(); i++) {
                bytes += elements.get(i).bytes(((TupleColumn) column).elements().get(i), from, to);
            }
            return bytes;
        };
    }

    private static long lengths(int from, int to) {
        return (long) Long.BYTES * (to - from);
    }
}
