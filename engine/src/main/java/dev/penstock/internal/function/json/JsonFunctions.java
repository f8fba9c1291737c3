package dev.penstock.internal.function.json;

import static dev.penstock.internal.function.FunctionRow.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.ANY;
import static dev.penstock.internal.function.json.ExtractFunctions.DOCUMENT;
import static dev.penstock.internal.type.IntegerType.UINT8;
import static dev.penstock.internal.type.SimpleType.STRING;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.format.output.JsonPrinters;
import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.text.ValuePrinter;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/** The functions of SQL/JSON, {@code toJSONString}, and all others of this package. */
public final class JsonFunctions {
    public static final List<FunctionRow> ROWS = Stream.of(
                    ExtractFunctions.ROWS,
                    SimpleFunctions.ROWS,
                    List.of(
                            path("JSON_EXISTS", UINT8, matches -> matches.isEmpty() ? 0L : 1L),
                            path("JSON_VALUE", STRING, JsonFunctions::firstScalar),
                            path("JSON_QUERY", STRING, JsonFunctions::array),
                            scalar("toJSONString")
                                    .with(PROPAGATES_NULLS)
                                    .takes(ANY)
                                    .by(JsonFunctions::print)))
            .flatMap(List::stream)
            .toList();

    private JsonFunctions() {}

    private static FunctionRow path(String name, Type result, Function<List<JsonValue>, Object> finish) {
        return scalar(name).takes(DOCUMENT, DOCUMENT).by(arguments -> {
            JsonPath path = new JsonPath(arguments.constantText(1));
            return Terms.java(result, values -> finish.apply(path.matches((Bytes) values[0])), arguments.get(0));
        });
    }

    private static Bytes firstScalar(List<JsonValue> matches) {
        return matches.stream()
                .filter(value -> !value.isContainer())
                .findFirst()
                .map(JsonWriter.QUERY::unquoted)
                .orElse(Bytes.EMPTY);
    }

    private static Bytes array(List<JsonValue> matches) {
        StringJoiner array = new StringJoiner(", ", "[", "]").setEmptyValue("");
        matches.forEach(value -> array.add(JsonWriter.QUERY.write(value).toString()));
        return Bytes.of(array.toString());
    }

    private static Term print(Arguments arguments) {
        Type type = arguments.type(0);
        ValuePrinter printer = JsonPrinters.flat(type, arguments.environment().settings());
        return Terms.java(STRING, values -> printer.printBoxed(type, values[0]), arguments.get(0));
    }
}
