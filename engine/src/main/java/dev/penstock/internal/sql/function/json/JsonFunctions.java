package dev.penstock.internal.sql.function.json;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.json.JsonExtractFunctions.DOCUMENT;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.JsonPrinters;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/** The functions of SQL/JSON, {@code toJSONString}, and all others of this package. */
public final class JsonFunctions {
    public static final List<FunctionDefinition> ROWS = Stream.of(
                    JsonExtractFunctions.ROWS,
                    SimpleJsonFunctions.ROWS,
                    DynamicFunctions.ROWS,
                    List.of(
                            path("JSON_EXISTS", UINT8, matches -> matches.isEmpty() ? 0L : 1L),
                            path("JSON_VALUE", STRING, JsonFunctions::firstScalar),
                            path("JSON_QUERY", STRING, JsonFunctions::array),
                            JsonMerge.ROW,
                            scalar("toJSONString")
                                    .with(PROPAGATES_NULLS, FunctionDefinition.Option.NONDETERMINISTIC)
                                    .takes(ANY)
                                    .by(JsonFunctions::print)))
            .flatMap(List::stream)
            .toList();

    private JsonFunctions() {}

    private static FunctionDefinition path(String name, Type result, Function<List<JsonValue>, Object> finish) {
        return scalar(name).takes(DOCUMENT, DOCUMENT).by(arguments -> {
            JsonPath path = new JsonPath(arguments.constantText(1));
            ColumnKernel kernel = input -> {
                JsonDocuments documents = JsonDocuments.of(input.strings(0));
                Column results = input.newResult();
                for (int row = 0; row < input.rowCount(); row++) {
                    results.append(finish.apply(path.matches(documents.root(row))));
                }
                return results;
            };
            return Terms.kernel(result, kernel, arguments.get(0));
        });
    }

    private static Bytes firstScalar(List<JsonValue> matches) {
        return matches.stream()
                .filter(value -> !value.isContainer())
                .findFirst()
                .map(JsonMinifier.QUERY::unquoted)
                .orElse(Bytes.EMPTY);
    }

    private static Bytes array(List<JsonValue> matches) {
        StringJoiner array = new StringJoiner(", ", "[", "]").setEmptyValue("");
        matches.forEach(value -> array.add(JsonMinifier.QUERY.write(value).toString()));
        return Bytes.of(array.toString());
    }

    private static Term print(Arguments arguments) {
        Type type = arguments.type(0);
        ValuePrinter printer = JsonPrinters.flat(type, arguments.environment().settings());
        return Terms.kernel(
                STRING,
                input -> BytesColumn.of(input.rowCount(), (row, text) -> printer.print(input.column(0), row, text)),
                arguments.get(0));
    }
}
