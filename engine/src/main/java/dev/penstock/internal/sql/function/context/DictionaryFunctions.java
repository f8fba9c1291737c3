package dev.penstock.internal.sql.function.context;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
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
        return new KernelCall(UINT8, values -> dictionary.has(values) ? 1L : 0L, key(dictionary, key));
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
        return Terms.sql(
                type,
                "CASE WHEN {0} IS NULL THEN {1} WHEN {2?} THEN {3} ELSE {4} END",
                key,
                Constant.defaultOf(type),
                has(arguments, key),
                value,
                Casts.to(value.type(), arguments.get(3)));
    }

    private static Term orNull(Arguments arguments) {
        Term value = get(arguments);
        if (value.type().isContainer()) {
            throw PenstockException.unsupported("dictGetOrNull of " + value.type());
        }
        return Terms.sql(
                value.type().nullable(), "CASE WHEN {0?} THEN {1} END", has(arguments, arguments.get(2)), value);
    }

    private static Term attribute(Dictionary dictionary, String name, List<Term> key) {
        List<String> names = dictionary.fields().stream().map(Field::name).toList();
        int field = names.indexOf(name);
        if (field < key.size()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The dictionary has no attribute " + SqlQuoting.name(name)
                            + Suggestions.hint(name, names.subList(key.size(), names.size())));
        }
        return new KernelCall(dictionary.fields().get(field).type(), values -> dictionary.get(field, values), key);
    }

    /** An integer is not narrowed to the key's type, since it would wrap and find another key. */
    private static List<Term> key(Dictionary dictionary, Term given) {
        List<Term> elements = given.type() instanceof TupleType tuple
                ? IntStream.range(0, tuple.elements().size())
                        .mapToObj(i -> Terms.element(given, i))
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

    private static Dictionary dictionary(Arguments arguments) {
        return arguments.environment().dictionary(arguments.constantText(0));
    }
}
