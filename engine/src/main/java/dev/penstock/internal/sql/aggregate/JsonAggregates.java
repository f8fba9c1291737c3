package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** The aggregates that list the paths of documents. */
final class JsonAggregates {
    private static final Type PATH_AND_TYPE = new TupleType(List.of(STRING, STRING));

    private JsonAggregates() {}

    static Aggregator paths(AggregateCall call) {
        return distinct(call, STRING, (path, type) -> path);
    }

    static Aggregator pathsAndTypes(AggregateCall call) {
        return distinct(call, PATH_AND_TYPE, (path, type) -> List.of(path, Bytes.of(type.toString())))
                .andThen(pairs ->
                        Terms.kernel(new MapType(STRING, new ArrayType(STRING)), JsonAggregates::byPath, pairs));
    }

    private static Column byPath(KernelInput input) {
        Column maps = input.newResult();
        for (int row = 0; row < input.rowCount(); row++) {
            Map<Object, List<Object>> types = new LinkedHashMap<>();
            for (Object each : (List<?>) input.get(0, row)) {
                List<?> pair = (List<?>) each;
                types.computeIfAbsent(pair.get(0), unused -> new ArrayList<>()).add(pair.get(1));
            }
            maps.append(types.entrySet().stream()
                    .map(entry -> List.of(entry.getKey(), entry.getValue()))
                    .toList());
        }
        return maps;
    }

    /** The different elements, sorted, that a function makes of each path and its type. */
    private static Aggregator distinct(AggregateCall call, Type element, BiFunction<Bytes, Type, Object> elementOf) {
        if (!(call.type(0).bare() instanceof JsonType type)) {
            throw call.takesOnly(ILLEGAL_TYPE_OF_ARGUMENT, "JSON");
        }
        ColumnKernel kernel = input -> {
            Column lists = input.newResult();
            for (int row = 0; row < input.rowCount(); row++) {
                lists.append(JsonBuckets.allPaths(type, input.column(0), row).entrySet().stream()
                        .map(path -> elementOf.apply(
                                InvalidUtf8Escapes.fromText(path.getKey()),
                                JsonBuckets.typeAt(type, path.getKey(), path.getValue())))
                        .toList());
            }
            return lists;
        };
        UnaryOperator<Term> distinct = elements -> ListTerms.sorted(ListTerms.distinct(elements));
        // Many documents have the same paths, so only the different lists are kept.
        return Aggregator.of(
                (rows, arguments) -> {
                    Term lists = Terms.kernel(new ArrayType(element), kernel, arguments.get(0));
                    return distinct.apply(Terms.sql(lists.type(), "flatten({0})", rows.collectDistinct(lists)));
                },
                (rows, state) -> distinct.apply(ListTerms.concatenated(rows, state)),
                state -> state);
    }
}
