package dev.penstock.internal.sql.function.context;

import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.stream.Stream;

/** Looks values up in dictionaries and Join tables. */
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
                            scalar("dictHas")
                                    .takes(TEXT, ANY)
                                    .optional(ANY)
                                    .by(arguments -> lookup(arguments, 1, arguments.count())
                                            .has()),
                            scalar("dictGetOrNull")
                                    .takes(TEXT, ANY, ANY)
                                    .optional(ANY)
                                    .by(DictionaryFunctions::orNull),
                            scalar("joinGet")
                                    .takes(TEXT, TEXT, ANY)
                                    .repeated(ANY)
                                    .with(FunctionDefinition.Option.DROPS_LOW_CARDINALITY)
                                    .by(arguments -> joinGet(arguments, false)),
                            scalar("joinGetOrNull")
                                    .takes(TEXT, TEXT, ANY)
                                    .repeated(ANY)
                                    .with(FunctionDefinition.Option.DROPS_LOW_CARDINALITY)
                                    .by(arguments -> joinGet(arguments, true))),
                    Stream.of(DictionaryKeysFunction.ROW),
                    HierarchyFunctions.ROWS.stream(),
                    getters(""),
                    TYPED.stream().flatMap(DictionaryFunctions::getters))
            .flatMap(rows -> rows)
            .map(row -> row.with(FunctionDefinition.Option.NONDETERMINISTIC))
            .toList();

    private DictionaryFunctions() {}

    private static Stream<FunctionDefinition> getters(String type) {
        return Stream.of(
                scalar("dictGet" + type)
                        .takes(TEXT, ANY, ANY)
                        .optional(ANY)
                        .by(arguments -> typed(type, get(lookup(arguments, 2, arguments.count()), names(arguments)))),
                scalar("dictGet" + type + "OrDefault")
                        .takes(TEXT, ANY, ANY, ANY)
                        .optional(ANY)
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

    /** The key, and the point in a range, are the arguments between two indexes. */
    private static DictionaryLookup lookup(Arguments arguments, int from, int to) {
        return DictionaryLookup.of(
                DictionaryLookup.dictionary(arguments), arguments.all().subList(from, to));
    }

    /** The second argument is the name of an attribute, or a tuple of names. */
    private static List<String> names(Arguments arguments) {
        Object named = arguments.constant(arguments.get(1));
        return named instanceof List<?> several
                ? several.stream().map(String::valueOf).toList()
                : List.of(named.toString());
    }

    /** Several names give a tuple of values. */
    private static Term get(DictionaryLookup lookup, List<String> names) {
        List<Term> values = names.stream()
                .map(name -> lookup.get(lookup.field(name, BAD_ARGUMENTS)))
                .toList();
        return names.size() == 1 ? values.get(0) : Terms.tuple(values, names);
    }

    private static Term orDefault(Arguments arguments) {
        DictionaryLookup lookup = lookup(arguments, 2, arguments.count() - 1);
        List<String> names = names(arguments);
        Term value = get(lookup, names);
        Term key = arguments.get(2);
        Type type = key.type().isNullable() ? value.type().nullable() : value.type();
        Term fallback = Casts.to(value.type(), arguments.get(arguments.count() - 1));
        if (fallback instanceof Constant constant
                && names.size() == 1
                && lookup.key().stream().noneMatch(operand -> operand.type().isNullable())) {
            return lookup.getOr(lookup.field(names.get(0), BAD_ARGUMENTS), constant);
        }
        return Terms.sql(
                type,
                "CASE WHEN {0} IS NULL THEN {1} WHEN {2?} THEN {3} ELSE {4} END",
                key,
                Constant.defaultOf(type),
                lookup.has(),
                value,
                fallback);
    }

    private static Term orNull(Arguments arguments) {
        DictionaryLookup lookup = lookup(arguments, 2, arguments.count());
        List<String> names = names(arguments);
        Type type = get(lookup, names).type();
        if (type.isContainer()) {
            throw PenstockException.unsupported("dictGetOrNull of " + type);
        }
        return lookup.getOr(lookup.field(names.get(0), BAD_ARGUMENTS), new Constant(type.nullable(), null));
    }

    /** An array, a map or a tuple is not made NULL, and keeps its default. */
    private static Term joinGet(Arguments arguments, boolean orNull) {
        Dictionary table = arguments.environment().dictionary(arguments.constantText(0));
        DictionaryStructure structure = table.structure();
        if (structure.matching() != DictionaryStructure.Matching.JOIN_KEY) {
            throw new PenstockException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    SqlQuoting.name(arguments.constantText(0)) + " is a dictionary. Use dictGet");
        }
        List<Term> key = arguments.all().subList(2, arguments.count());
        if (key.size() != structure.keyCount()) {
            throw new PenstockException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The table's key has " + structure.keyCount() + " columns, not " + key.size());
        }
        DictionaryLookup lookup = new DictionaryLookup(table, DictionaryLookup.converted(key, structure));
        int field = lookup.field(arguments.constantText(1), ErrorCode.NO_SUCH_COLUMN_IN_TABLE);
        Type type = lookup.type(field);
        return orNull && !type.isContainer()
                ? lookup.getOr(field, new Constant(type.nullable(), null))
                : lookup.get(field);
    }
}
