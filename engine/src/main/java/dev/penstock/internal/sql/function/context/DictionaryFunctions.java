package dev.penstock.internal.sql.function.context;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks values up in dictionaries. */
public final class DictionaryFunctions {
    private static final List<String> TYPED = List.of(
            "UInt8",
            "UInt16",
            "UInt32",
            "UInt64",
            "Int8",
            "Int16",
            "Int32",
            "Int64",
            "Float32",
            "Float64",
            "Date",
            "DateTime",
            "UUID",
            "IPv4",
            "IPv6",
            "String");

    public static final List<FunctionDefinition> ROWS = Stream.of(
                    Stream.of(
                            scalar("dictHas").takes(TEXT, ANY).by(arguments -> has(arguments, arguments.get(1))),
                            scalar("dictGetOrNull").takes(TEXT, ANY, ANY).by(DictionaryFunctions::orNull)),
                    getters(""),
                    TYPED.stream().flatMap(DictionaryFunctions::getters))
            .flatMap(rows -> rows)
            .map(row -> row.with(FunctionDefinition.Option.NONDETERMINISTIC))
            .toList();

    private DictionaryFunctions() {}

    private static Stream<FunctionDefinition> getters(String type) {
        return Stream.of(
                scalar("dictGet" + type).takes(TEXT, ANY, ANY).by(arguments -> typed(type, get(arguments))),
                scalar("dictGet" + type + "OrDefault")
                        .takes(TEXT, ANY, ANY, ANY)
                        .with(SEES_NULLS)
                        .by(arguments -> typed(type, orDefault(arguments))));
    }

    private static Term typed(String type, Term value) {
        Type actual = value.type().bare();
        if (!type.isEmpty() && !type.equals(actual.kind() == TypeKind.DATE_TIME ? "DateTime" : actual.toString())) {
            throw new PenstockException(
                    TYPE_MISMATCH, "The attribute is " + actual + ", not " + type + ". Use dictGet");
        }
        return value;
    }

    private static Term has(Arguments arguments, Term key) {
        Dictionary dictionary = dictionary(arguments);
        return KernelCall.of(
                UINT8,
                input -> {
                    int[] rows = dictionary.find(input.columns());
                    return LongColumn.of(rows.length, i -> rows[i] == Dictionary.ABSENT ? 0 : 1);
                },
                key(dictionary, key));
    }

    /** A tuple of names gives a tuple of values. */
    private static Term get(Arguments arguments) {
        Dictionary dictionary = dictionary(arguments);
        List<Term> key = key(dictionary, arguments.get(2));
        Object named = arguments.constant(arguments.get(1));
        if (!(named instanceof List<?> several)) {
            return attribute(dictionary, named.toString(), key);
        }
        List<String> names = several.stream().map(String::valueOf).toList();
        List<Term> values =
                names.stream().map(name -> attribute(dictionary, name, key)).toList();
        return names.size() == 1 ? values.get(0) : Terms.tuple(values, names);
    }

    private static Term orDefault(Arguments arguments) {
        Term value = get(arguments);
        Term key = arguments.get(2);
        Type type = key.type().isNullable() ? value.type().nullable() : value.type();
        Term fallback = Casts.to(value.type(), arguments.get(3));
        if (fallback instanceof Constant constant
                && value instanceof KernelCall found
                && found.operands().stream().noneMatch(operand -> operand.type().isNullable())) {
            return withFallback(arguments, found, constant);
        }
        return Terms.sql(
                type,
                "CASE WHEN {0} IS NULL THEN {1} WHEN {2?} THEN {3} ELSE {4} END",
                key,
                Constant.defaultOf(type),
                has(arguments, key),
                value,
                fallback);
    }

    /** The attribute of a call of dictGet, with another value for the keys that the dictionary lacks. */
    private static Term withFallback(Arguments arguments, KernelCall found, Constant fallback) {
        Dictionary dictionary = dictionary(arguments);
        Object named = arguments.constant(arguments.get(1));
        int field = field(dictionary, String.valueOf(named instanceof List<?> names ? names.get(0) : named));
        ColumnKernel kernel = input -> {
            int[] rows = dictionary.find(input.columns());
            Column values = Column.of(fallback.type());
            values.addAll(NullableColumn.asType(fallback.type(), dictionary.get(field, rows)), 0, rows.length);
            values.append(fallback.value());
            for (int i = 0; i < rows.length; i++) {
                rows[i] = rows[i] == Dictionary.ABSENT ? rows.length : i;
            }
            return values.take(rows);
        };
        return KernelCall.of(fallback.type(), kernel, found.operands());
    }

    private static Term orNull(Arguments arguments) {
        Term value = get(arguments);
        if (value.type().isContainer()) {
            throw PenstockException.unsupported("dictGetOrNull of " + value.type());
        }
        return withFallback(
                arguments, (KernelCall) value, new Constant(value.type().nullable(), null));
    }

    private static Term attribute(Dictionary dictionary, String name, List<Term> key) {
        int field = field(dictionary, name);
        return KernelCall.of(
                dictionary.fields().get(field).type(),
                input -> dictionary.get(field, dictionary.find(input.columns())),
                key);
    }

    private static int field(Dictionary dictionary, String name) {
        int keyCount = dictionary.keyFields().size();
        List<String> names = dictionary.fields().stream().map(Field::name).toList();
        int field = names.indexOf(name);
        if (field < keyCount) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The dictionary has no attribute " + SqlQuoting.name(name)
                            + Suggestions.hint(name, names.subList(keyCount, names.size())));
        }
        return field;
    }

    /** An integer is not narrowed to the key's type, since it would wrap and find another key. */
    private static List<Term> key(Dictionary dictionary, Term given) {
        List<Term> elements = given.type() instanceof TupleType tuple
                ? IntStream.range(0, tuple.elements().size())
                        .mapToObj(i -> element(given, i))
                        .toList()
                : List.of(given);
        List<Field> fields = dictionary.keyFields();
        if (elements.size() != fields.size()) {
            throw new PenstockException(
                    TYPE_MISMATCH, "The dictionary's key has " + fields.size() + " columns, not " + elements.size());
        }
        List<Term> key = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            Term element = elements.get(i);
            Type type = fields.get(i).type().bare();
            key.add(
                    type.isInteger() && element.type().bare().isInteger()
                            ? element
                            : Casts.to(element.type().isNullable() ? type.nullable() : type, element));
        }
        return key;
    }

    /** A key that is written as a tuple need not be built as one. */
    private static Term element(Term tuple, int index) {
        return Terms.source(tuple) instanceof Call call
                        && call.name().equals("tuple")
                        && !call.traits().isVolatile()
                        && !call.traits().hasSubquery()
                ? Terms.source(call.arguments().get(index))
                : Terms.element(tuple, index);
    }

    private static Dictionary dictionary(Arguments arguments) {
        return arguments.environment().dictionary(arguments.constantText(0));
    }
}
