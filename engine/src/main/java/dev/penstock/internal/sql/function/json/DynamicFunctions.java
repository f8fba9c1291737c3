package dev.penstock.internal.sql.function.json;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.text.DynamicPrinters;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.DynamicCasts;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The functions that look into values of JSON, Dynamic and Variant. */
final class DynamicFunctions {
    private static final ParameterType JSON = new ParameterType("JSON", JsonType.class::isInstance);
    private static final ParameterType DYNAMIC = new ParameterType("Dynamic", DynamicType.class::isInstance);
    private static final ParameterType VARIANT = new ParameterType("Variant", VariantType.class::isInstance);

    private static final Type STRINGS = new ArrayType(STRING);
    private static final Type TYPES_BY_PATH = new MapType(STRING, STRING);
    private static final ValuePrinter PLAIN = DynamicPrinters.of("", ValuePrinters::plain);

    private interface PathReader {
        Object read(JsonType type, String path, Bytes value);
    }

    static final List<FunctionDefinition> ROWS = List.of(
            scalar("dynamicType")
                    .takes(DYNAMIC)
                    .by(arguments -> ofType(
                            new LowCardinalityType(STRING),
                            arguments,
                            Bytes.of("None"),
                            type -> Bytes.of(type.toString()))),
            // No type counts as shared data, since all are stored alike.
            scalar("isDynamicElementInSharedData").takes(DYNAMIC).by(arguments -> Constant.defaultOf(SimpleType.BOOL)),
            scalar("variantType").takes(VARIANT).by(DynamicFunctions::variantType),
            scalar("dynamicElement").takes(DYNAMIC, TEXT).by(DynamicFunctions::element),
            scalar("variantElement")
                    .takes(VARIANT, TEXT)
                    .optional(ANY)
                    .with(SEES_NULLS)
                    .by(DynamicFunctions::element),
            paths("JSONAllPaths", STRINGS, true, DynamicFunctions::name),
            paths("JSONAllPathsWithTypes", TYPES_BY_PATH, true, DynamicFunctions::nameAndType),
            paths("JSONAllValues", STRINGS, true, (type, path, value) -> PLAIN.printBoxed(STRING, value)),
            paths("JSONDynamicPaths", STRINGS, false, DynamicFunctions::name),
            paths("JSONDynamicPathsWithTypes", TYPES_BY_PATH, false, DynamicFunctions::nameAndType),
            // A document does not tell which of its paths a part left in buckets, so none counts as shared data.
            scalar("JSONSharedDataPaths").takes(JSON).by(arguments -> Constant.defaultOf(STRINGS)),
            scalar("JSONSharedDataPathsWithTypes").takes(JSON).by(arguments -> Constant.defaultOf(TYPES_BY_PATH)),
            scalar("empty").takes(JSON).by(DynamicFunctions::isEmpty),
            scalar("notEmpty")
                    .takes(JSON)
                    .by(arguments -> arguments.call("not", arguments.call("empty", arguments.all()))),
            scalar("tupleElement")
                    .takes(JSON, TEXT)
                    .with(SEES_NULLS)
                    .by(arguments -> DynamicSubcolumns.valueOrObject(arguments.get(0), arguments.constantText(1))));

    private DynamicFunctions() {}

    private static Term ofType(Type result, Arguments arguments, Object ofNull, Function<Type, Object> ofType) {
        ColumnKernel kernel = input -> {
            BytesColumn values = input.strings(0);
            Map<Type, Object> known = new HashMap<>();
            Column results = input.newResult();
            for (int row = 0; row < input.rowCount(); row++) {
                results.append(
                        values.length(row) == 0
                                ? ofNull
                                : known.computeIfAbsent(DynamicValues.typeAt(values, row), ofType));
            }
            return results;
        };
        return Terms.kernel(result, kernel, arguments.get(0));
    }

    /** A path with a declared type is always there, even where no bucket holds it. */
    private static Term isEmpty(Arguments arguments) {
        Term document = arguments.get(0);
        return ((JsonType) document.type().bare()).typedPaths().isEmpty()
                ? Terms.kernel(IntegerType.UINT8, new EmptyDocumentKernel(), document)
                : Constant.defaultOf(IntegerType.UINT8);
    }

    private static Term variantType(Arguments arguments) {
        List<Type> members = ((VariantType) arguments.type(0)).members();
        List<EnumType.Element> elements = IntStream.range(-1, members.size())
                .mapToObj(i ->
                        new EnumType.Element(i < 0 ? "None" : members.get(i).toString(), i))
                .toList();
        List<Type> stored = members.stream().map(Type::bare).toList();
        return ofType(new EnumType(IntegerType.INT8, elements), arguments, -1L, type -> (long) stored.indexOf(type));
    }

    private static Term element(Arguments arguments) {
        Type wanted = Parser.type(arguments.constantText(1));
        return DynamicSubcolumns.element(arguments.get(0), wanted)
                .or(() -> arguments.count() > 2 ? Optional.of(arguments.get(2)) : Optional.empty())
                .orElseThrow(() -> new PenstockException(
                        ILLEGAL_TYPE_OF_ARGUMENT, arguments.type(0) + " holds no values of type " + wanted));
    }

    private static FunctionDefinition paths(String name, Type result, boolean withTyped, PathReader reader) {
        return scalar(name).takes(JSON).with(SEES_NULLS).by(arguments -> {
            JsonType type = (JsonType) arguments.type(0).bare();
            ColumnKernel kernel = input -> {
                Column results = input.newResult();
                for (int row = 0; row < input.rowCount(); row++) {
                    results.append(JsonBuckets.allPaths(type, input.column(0), row).entrySet().stream()
                            .filter(path -> withTyped || !type.typedPaths().containsKey(path.getKey()))
                            .map(path -> reader.read(type, path.getKey(), path.getValue()))
                            .toList());
                }
                return results;
            };
            Term found = Terms.kernel(result, kernel, arguments.get(0));
            return arguments.type(0).isNullable() ? DynamicCasts.orDefault(result, found) : found;
        });
    }

    private static Object name(JsonType type, String path, Bytes value) {
        return InvalidUtf8Escapes.fromText(path);
    }

    private static Object nameAndType(JsonType type, String path, Bytes value) {
        return List.of(
                name(type, path, value),
                Bytes.of(JsonBuckets.typeAt(type, path, value).toString()));
    }
}
