package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.CONTAINER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.ANY_CASE;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Functions that gather values. A state is the array so far. */
final class ArrayAggregates {
    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("groupArray", "array_agg").with(ANY_CASE).parameters(1).by(call -> list(limit(call))),
            aggregate("groupArraySorted").parameters(1).by(call -> {
                Types.requireOrder(call.type(0), ILLEGAL_TYPE_OF_ARGUMENT);
                long size = call.limit().orElseThrow(() -> call.lacksParameter("a size"));
                return list(values -> ListTerms.head(ListTerms.sorted(values), size));
            }),
            aggregate("groupUniqArray").parameters(1).by(call -> set(limit(call))),
            aggregate("groupArrayIntersect").takes(CONTAINER).by(ArrayAggregates::intersection),
            aggregate("array_concat_agg")
                    .takes(CONTAINER)
                    .with(ANY_CASE)
                    .parameters(1)
                    .by(call -> call.named("groupArrayArray").bind()),
            aggregate("distinctJSONPaths").by(JsonAggregates::paths),
            aggregate("distinctJSONPathsAndTypes").by(JsonAggregates::pathsAndTypes),
            aggregate("singleValueOrNull").by(ArrayAggregates::onlyValue),
            aggregate("groupConcat", "group_concat", "string_agg")
                    .with(ANY_CASE)
                    .parameters(2)
                    .by(ArrayAggregates::joined));

    private ArrayAggregates() {}

    /** Keeps some of the values, in a way that can be applied again after each merge. */
    static Aggregator list(UnaryOperator<Term> keep) {
        return Aggregator.of(
                (rows, arguments) -> keep.apply(rows.collect(arguments.get(0))),
                (rows, state) -> keep.apply(ListTerms.concatenated(rows, state)),
                state -> state);
    }

    /** As {@link #list}, over the different values, sorted. */
    static Aggregator set(UnaryOperator<Term> keep) {
        return Aggregator.of(
                (rows, arguments) -> keep.apply(ListTerms.sorted(rows.collectDistinct(arguments.get(0)))),
                (rows, state) -> keep.apply(ListTerms.sorted(ListTerms.distinct(ListTerms.concatenated(rows, state)))),
                state -> state);
    }

    /** An entry for each different value, sorted, with the sum of its weights. A weight is 1 unless it is given. */
    static Aggregator weights(UnaryOperator<Term> keep) {
        UnaryOperator<Term> add = pairs -> keep.apply(ListTerms.byKeyInAnyOrder(pairs, SumAggregates::sum));
        return Aggregator.of(
                (rows, arguments) -> add.apply(rows.collect(ListTerms.entry(
                        arguments.get(0),
                        arguments.size() == 1
                                ? new Constant(UINT64, 1L)
                                : Terms.sql(UINT64, "CAST({0} AS HUGEINT) & " + UINT64.maximum(), arguments.get(1))))),
                (rows, state) -> add.apply(ListTerms.concatenated(rows, state)),
                state -> state);
    }

    private static Aggregator intersection(AggregateCall call) {
        if (!(call.type(0) instanceof ArrayType)) {
            throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "an array");
        }
        return Aggregator.idempotent((rows, array) -> ListTerms.sorted(
                        Terms.kernel(array.type(), ArrayAggregates::commonElements, rows.collect(array))))
                .orDefaultOf(type -> type);
    }

    /** The different elements, other than NULL, that all the arrays of a row have. */
    private static Column commonElements(KernelInput input) {
        ArrayColumn groups = input.arrays(0);
        ArrayColumn arrays = (ArrayColumn) groups.elements();
        Column results = input.newResult();
        for (int row = 0; row < groups.size(); row++) {
            int first = groups.start(row);
            Set<@Nullable Object> common = new HashSet<>(first < groups.end(row) ? arrays.get(first) : List.of());
            common.remove(null);
            for (int array = first + 1; array < groups.end(row) && !common.isEmpty(); array++) {
                common.retainAll(new HashSet<>(arrays.get(array)));
            }
            results.append(new ArrayList<>(common));
        }
        return results;
    }

    /** The state keeps up to two different values. */
    private static Aggregator onlyValue(AggregateCall call) {
        if (call.type(0).isArrayOrMap()) {
            throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "a value that can be Nullable");
        }
        return set(values -> ListTerms.head(values, 2))
                .andThen(values ->
                        Terms.sql(call.type(0).nullable(), "CASE WHEN len({0}) = 1 THEN ({0})[1] END", values));
    }

    private static UnaryOperator<Term> limit(AggregateCall call) {
        OptionalLong limit = call.limit();
        return values -> limit.isPresent() ? ListTerms.head(values, limit.getAsLong()) : values;
    }

    private static Aggregator joined(AggregateCall call) {
        if (!((call.parameters().isEmpty() ? "" : call.parameters().get(0)) instanceof String separator)) {
            throw new PenstockException(ILLEGAL_TYPE_OF_ARGUMENT, "The separator of groupConcat must be a string");
        }
        UnaryOperator<Term> keep = limit(new AggregateCall(
                call.name(), call.parameters().stream().skip(1).toList(), call.types()));
        return list(keep)
                .andThen(values -> StateTerms.orDefault(Terms.sql(
                        SimpleType.STRING, "array_to_string({0}, {1})", texts(values), Constant.of(separator))));
    }

    /** As toString gives them, so a FixedString loses its padding. */
    private static Term texts(Term values) {
        Type type = ListTerms.elementType(values);
        if (type.isText()) {
            return type == SimpleType.STRING
                    ? values
                    : Terms.mapElements(values, text -> Terms.sql(SimpleType.STRING, "rtrim({0}, chr(0))", text));
        }
        ValuePrinter printer = ValuePrinters.plain(type);
        ColumnKernel print =
                input -> BytesColumn.of(input.rowCount(), (row, text) -> printer.print(input.column(0), row, text));
        return Terms.mapElements(values, value -> Terms.kernel(SimpleType.STRING, print, value));
    }
}
