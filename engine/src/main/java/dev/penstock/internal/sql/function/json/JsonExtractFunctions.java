package dev.penstock.internal.sql.function.json;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.INT8;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.json.JsonExtractors.UNFIT;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.json.JsonExtractors.Extractor;
import dev.penstock.internal.sql.function.json.JsonValue.Form;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The functions that follow keys and positions into a document, and give a default wherever that fails. DuckDB's own
 * parser accepts documents that ClickHouse's does not, and ruling those out costs more than parsing here.
 */
final class JsonExtractFunctions {
    static final ParameterType DOCUMENT = new ParameterType("String", type -> type == STRING);

    private static final ParameterType TEXT_OR_JSON =
            new ParameterType("String or JSON", DOCUMENT.accepts().or(JsonType.class::isInstance));
    private static final ParameterType STEP =
            new ParameterType("String or Integer", DOCUMENT.accepts().or(Type::isInteger));
    private static final Type STRINGS = new ArrayType(STRING);
    private static final Type FORMS =
            new EnumType(INT8, Arrays.stream(Form.values()).map(Form::element).toList());

    static final List<FunctionDefinition> ROWS = Stream.of(
                    extracting(false),
                    extracting(true),
                    Stream.of(
                            fixed("JSONHas", UINT8, value -> 1L, false),
                            fixed(
                                    "JSONLength",
                                    UINT64,
                                    value -> (long) value.children().size(),
                                    false),
                            fixed(
                                    "JSONType",
                                    FORMS,
                                    value -> (long) value.form().element().value(),
                                    false),
                            fixed("JSONKey", STRING, JsonValue::key, false),
                            row("isValidJSON")
                                    .takes(DOCUMENT)
                                    .by(arguments -> extract(UINT8, value -> 1L, arguments.all(), false)),
                            scalar("JSONArrayLength", "JSON_ARRAY_LENGTH")
                                    .with(ANY_CASE, PROPAGATES_NULLS)
                                    .takes(DOCUMENT)
                                    .by(arguments -> extract(
                                            UINT64.nullable(),
                                            value -> value.form() == Form.ARRAY
                                                    ? (Object) (long)
                                                            value.children().size()
                                                    : UNFIT,
                                            arguments.all(),
                                            false))))
            .flatMap(rows -> rows)
            .toList();

    private JsonExtractFunctions() {}

    private static Stream<FunctionDefinition> extracting(boolean ignoresCase) {
        String suffix = ignoresCase ? "CaseInsensitive" : "";
        return Stream.of(
                fixed("JSONExtractString" + suffix, STRING, JsonExtractors.of(STRING), ignoresCase),
                number("JSONExtractInt" + suffix, INT64, ignoresCase),
                number("JSONExtractUInt" + suffix, UINT64, ignoresCase),
                number("JSONExtractFloat" + suffix, FLOAT64, ignoresCase),
                fixed("JSONExtractBool" + suffix, UINT8, JsonExtractFunctions::truth, ignoresCase),
                fixed("JSONExtractRaw" + suffix, STRING, JsonMinifier.RAW::write, ignoresCase),
                fixed("JSONExtractArrayRaw" + suffix, STRINGS, each(Form.ARRAY, JsonMinifier.RAW::write), ignoresCase),
                fixed("JSONExtractKeys" + suffix, STRINGS, each(Form.OBJECT, JsonValue::key), ignoresCase),
                fixed(
                        "JSONExtractKeysAndValuesRaw" + suffix,
                        pairsOf(STRING),
                        pairs(JsonMinifier.RAW::write),
                        ignoresCase),
                typed("JSONExtract" + suffix, type -> type, JsonExtractors::of, ignoresCase),
                typed(
                        "JSONExtractKeysAndValues" + suffix,
                        JsonExtractFunctions::pairsOf,
                        type -> pairs(JsonExtractors.of(type)),
                        ignoresCase));
    }

    private static FunctionDefinition.Builder row(String name) {
        return scalar(name).with(PROPAGATES_NULLS, DROPS_LOW_CARDINALITY);
    }

    private static FunctionDefinition fixed(String name, Type result, Extractor extractor, boolean ignoresCase) {
        return row(name)
                .takes(TEXT_OR_JSON)
                .repeated(STEP)
                .by(arguments -> extract(result, extractor, arguments.all(), ignoresCase));
    }

    /** Unlike {@code JSONExtract}, these take no Bool for a number. */
    private static FunctionDefinition number(String name, Type result, boolean ignoresCase) {
        Extractor extractor = JsonExtractors.of(result);
        return fixed(name, result, value -> value.isTrue() ? UNFIT : extractor.extract(value), ignoresCase);
    }

    private static FunctionDefinition typed(
            String name, UnaryOperator<Type> result, Function<Type, Extractor> extractor, boolean ignoresCase) {
        return row(name).takes(TEXT_OR_JSON, STEP).repeated(STEP).by(arguments -> {
            int last = arguments.count() - 1;
            if (arguments.type(last) != STRING) {
                throw new PenstockException(ILLEGAL_COLUMN, "The last argument of " + name + " must name a type");
            }
            Type type = Parser.type(arguments.constantText(last));
            return extract(
                    result.apply(type), extractor.apply(type), arguments.all().subList(0, last), ignoresCase);
        });
    }

    private static Term extract(Type result, Extractor extractor, List<Term> documentAndSteps, boolean ignoresCase) {
        if (documentAndSteps.size() == 1 && documentAndSteps.get(0).type() instanceof JsonType) {
            // ClickHouse looks the keys up as a path of the document, and no path is empty.
            return Constant.defaultOf(result);
        }
        Object fallback = DefaultValues.of(result);
        ColumnKernel kernel = input -> {
            JsonDocuments documents = JsonDocuments.of(input.strings(0));
            Column results = Column.of(result);
            for (int row = 0; row < input.rowCount(); row++) {
                JsonValue value = follow(documents, input, row, ignoresCase);
                if (value == null || !extractor.addTo(results, value)) {
                    results.append(fallback);
                }
            }
            return results;
        };
        List<Term> operands = new ArrayList<>(documentAndSteps);
        operands.set(0, Casts.to(STRING, operands.get(0)));
        return KernelCall.of(result, kernel, operands);
    }

    /** The value that the keys and positions of a row lead to. */
    private static @Nullable JsonValue follow(
            JsonDocuments documents, KernelInput input, int row, boolean ignoresCase) {
        JsonValue value = documents.root(row);
        for (int i = 1; i < input.argumentCount() && value != null; i++) {
            Object step = input.get(i, row);
            if (step instanceof Bytes key) {
                value = ignoresCase
                        ? value.memberInAnyCase(key)
                        : i == 1 ? documents.member(row, key) : value.member(key);
            } else {
                value = value.child(INT32.wrap((Long) step));
            }
        }
        return value;
    }

    private static Object truth(JsonValue value) {
        boolean isInteger = value.form() == Form.INT64 || value.form() == Form.UINT64;
        return value.isTrue() || (isInteger && value.integer() != 0) ? 1L : 0L;
    }

    private static Type pairsOf(Type value) {
        return new ArrayType(new TupleType(List.of(STRING, value)));
    }

    private static Extractor pairs(Extractor extractor) {
        return each(Form.OBJECT, new Pair(extractor));
    }

    private static Extractor each(Form form, Extractor extractor) {
        return new Children(form, extractor);
    }

    /** A member's key and value. */
    private record Pair(Extractor values) implements Extractor {
        @Override
        public Object extract(JsonValue member) {
            Object extracted = values.extract(member);
            return extracted == UNFIT ? UNFIT : Arrays.asList(member.key(), extracted);
        }

        @Override
        public boolean addTo(Column results, JsonValue member) {
            List<Column> fields = ((TupleColumn) results).elements();
            boolean fits = values.addTo(fields.get(1), member);
            if (fits) {
                fields.get(0).append(member.key());
            }
            return fits;
        }
    }

    /** Leaves out the children that do not fit. */
    private record Children(Form form, Extractor elements) implements Extractor {
        @Override
        public Object extract(JsonValue value) {
            return value.form() != form
                    ? UNFIT
                    : value.children().stream()
                            .map(elements::extract)
                            .filter(extracted -> extracted != UNFIT)
                            .toList();
        }

        @Override
        public boolean addTo(Column results, JsonValue value) {
            if (value.form() != form) {
                return false;
            }
            ArrayColumn arrays = (ArrayColumn) results;
            for (JsonValue child = value.first(); child != null; child = child.next()) {
                elements.addTo(arrays.elements(), child);
            }
            arrays.endValue();
            return true;
        }
    }
}
