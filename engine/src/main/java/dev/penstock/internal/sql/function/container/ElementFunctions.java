package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.MAP;
import static dev.penstock.spi.ErrorCode.ZERO_ARRAY_OR_TUPLE_INDEX;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;

/** Counts the elements of a container, picks one, and looks for one. */
public final class ElementFunctions {
    private static final ParameterType LIST =
            new ParameterType("Array or Map", type -> type instanceof ArrayType || type instanceof MapType);

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("length", "cardinality")
                    .takes(LIST)
                    .with(ANY_CASE)
                    .by(arguments -> Terms.withKernel(
                            BasicTerms.length(arguments.get(0)),
                            Terms.kernel(UINT64, ElementKernels::lengths, arguments.get(0)))),
            scalar("empty").takes(LIST).condition("len({0}) = 0"),
            scalar("notEmpty").takes(LIST).condition("len({0}) > 0"),
            scalar("arrayElement").takes(ARRAY, INTEGER).by(ElementFunctions::elementOrDefault),
            scalar("arrayElement").takes(MAP, ANY).by(ElementFunctions::valueOrDefault),
            scalar("arrayElementOrNull").takes(ARRAY, INTEGER).by(arguments -> orNull(element(arguments))),
            scalar("arrayElementOrNull").takes(MAP, ANY).by(arguments -> orNull(value(arguments))),
            lookUp(ElementFunctions::has, "has"),
            search(MAP, (map, key) -> has(keys(map), key), "has", "mapContainsKey", "mapContains"),
            search(MAP, (map, value) -> has(ContainerTerms.column(map, 1), value), "mapContainsValue"),
            lookUp(
                    (array, value) -> Terms.sql(UINT64, "coalesce({0}, 0)", position(array, value)),
                    "indexOf",
                    "indexOfAssumeSorted"),
            lookUp(
                    (array, value) -> Terms.sql(UINT64, "len(list_filter({0}, {1?}))", array, equalTo(array, value)),
                    "countEqual"),
            search(ARRAY, ElementFunctions::remove, "arrayRemove", "array_remove"),
            scalar("hasAny").takes(ARRAY, ARRAY).by(arguments -> hasEach(arguments, false)),
            scalar("hasAll").takes(ARRAY, ARRAY).by(arguments -> hasEach(arguments, true)),
            sequence("hasSubstr", true, true),
            sequence("startsWith", false, true),
            sequence("endsWith", true, false));

    private ElementFunctions() {}

    private static Term elementOrDefault(Arguments arguments) {
        Term sql = ContainerTerms.orDefault(element(arguments));
        return Terms.withKernel(
                sql,
                arguments.get(0) instanceof Constant constant && constant.value() instanceof List<?> array
                        ? Terms.kernel(sql.type(), ElementKernels.elementOf(sql.type(), array), arguments.get(1))
                        : KernelCall.of(sql.type(), ElementKernels::element, arguments.all()));
    }

    private static Term valueOrDefault(Arguments arguments) {
        Term sql = ContainerTerms.orDefault(value(arguments));
        return ((MapType) arguments.type(0)).key().withoutLowCardinality() == SimpleType.STRING
                        && arguments.get(1) instanceof Constant constant
                        && constant.type() == SimpleType.STRING
                        && constant.value() instanceof Bytes key
                ? Terms.withKernel(sql, Terms.kernel(sql.type(), ElementKernels.valueOf(key), arguments.get(0)))
                : sql;
    }

    private static Term element(Arguments arguments) {
        Term index = arguments.get(1);
        if (!arguments.get(0).traits().isConstant()
                && index instanceof Constant constant
                && Objects.equals(constant.value(), 0L)) {
            throw new PenstockException(ZERO_ARRAY_OR_TUPLE_INDEX, "Indexes of an array start at 1, not at 0");
        }
        Term position = index.type() == UINT64
                ? Terms.sql(INT64, "least({0}, " + Integer.MAX_VALUE + ")", index)
                : ContainerTerms.index(index);
        return Terms.sql(
                ContainerTerms.element(arguments.get(0)), "list_extract({0}, {1})", arguments.get(0), position);
    }

    /** The value of the first entry that has the key. */
    private static Term value(Arguments arguments) {
        Term map = ContainerTerms.withoutLowCardinality(arguments.get(0));
        Term key = arguments.get(1);
        MapType type = (MapType) map.type();
        if (type.key().isText() != key.type().isText() && type.key() != SimpleType.NOTHING) {
            throw arguments.illegalTypes();
        }
        if (type.key() == SimpleType.STRING && key instanceof Constant && key.type() == SimpleType.STRING) {
            Term matches =
                    Terms.lambda(type.entry(), entry -> Terms.condition("{0} = {1}", Terms.element(entry, 0), key));
            return Terms.element(Terms.sql(type.entry(), "list_extract(list_filter({0}, {1?}), 1)", map, matches), 1);
        }
        return Terms.element(Terms.sql(type.entry(), "list_extract({0}, {1})", map, position(keys(map), key)), 1);
    }

    /** The zeros that end a FixedString count in a map's key, though they do not in an array's element. */
    private static Term keys(Term map) {
        Term keys = ContainerTerms.column(map, 0);
        return ContainerTerms.element(keys) instanceof FixedStringType
                ? Terms.retyped(keys, new ArrayType(SimpleType.STRING))
                : keys;
    }

    private static Term orNull(Term value) {
        return value.type().isArrayOrMap()
                ? ContainerTerms.orDefault(value)
                : Terms.retyped(value, value.type().nullable());
    }

    private static FunctionDefinition search(ParameterType container, BinaryOperator<Term> function, String... names) {
        return scalar(names)
                .takes(container, ANY)
                .with(SEES_NULLS, DROPS_LOW_CARDINALITY)
                .by(arguments -> function.apply(
                        ContainerTerms.withoutLowCardinality(arguments.get(0)),
                        ContainerTerms.withoutLowCardinality(arguments.get(1))));
    }

    private static FunctionDefinition lookUp(BinaryOperator<Term> function, String... names) {
        return scalar(names)
                .takes(ARRAY, ANY)
                .with(SEES_NULLS, DROPS_LOW_CARDINALITY)
                .by(arguments -> asInCpp(function)
                        .apply(
                                ContainerTerms.withoutLowCardinality(arguments.get(0)),
                                ContainerTerms.withoutLowCardinality(
                                        asInDictionary(arguments.get(0), arguments.get(1)))));
    }

    /** To find a constant among LowCardinality integers, ClickHouse casts it to their type, even if it does not fit. */
    private static Term asInDictionary(Term array, Term value) {
        Type element = Types.element(array.type());
        return element instanceof LowCardinalityType
                        && element.bare() instanceof IntegerType integer
                        && !array.traits().isConstant()
                        && value.traits().isConstant()
                        && value.type().isNumber()
                ? Casts.to(integer, value)
                : value;
    }

    /** In an array that is no constant, ClickHouse converts integers of mixed signs as C++ does. */
    private static BinaryOperator<Term> asInCpp(BinaryOperator<Term> search) {
        return (array, value) -> {
            Type element = ContainerTerms.element(array);
            if (array.traits().isConstant()
                    || !(element.bare() instanceof IntegerType first
                            && value.type().bare() instanceof IntegerType second)
                    || first.signed() == second.signed()) {
                return search.apply(array, value);
            }
            IntegerType unsigned = first.signed() ? second : first;
            return unsigned.bits() < Math.max(Integer.SIZE, Math.max(first.bits(), second.bits()))
                    ? search.apply(array, value)
                    : search.apply(
                            Casts.to(new ArrayType(element.isNullable() ? unsigned.nullable() : unsigned), array),
                            Casts.to(value.type().isNullable() ? unsigned.nullable() : unsigned, value));
        };
    }

    private static Term has(Term array, Term value) {
        return Terms.condition("{0} IS NOT NULL", position(array, value));
    }

    /** NULL where the value is not found. */
    private static Term position(Term array, Term value) {
        Type element = ContainerTerms.element(array);
        Type common = comparedAs(element, value.type());
        if (common.bare().kind() == TypeKind.FLOAT || common.bare().kind() == TypeKind.NOTHING) {
            return Terms.sql(INT64, "list_position(list_transform({0}, {1?}), true)", array, equalTo(array, value));
        }
        if (element.bare().isInteger() && value.type().bare().isInteger()) {
            return Terms.sql(INT64, "list_position({0}, {1})", array, value);
        }
        return Terms.sql(
                INT64,
                "list_position({0}, {1})",
                element.bare().equals(common.bare()) ? array : Casts.to(new ArrayType(common), array),
                comparable(common, value));
    }

    /** A lambda for the elements of an array. NULL equals NULL, and NaN equals nothing. */
    private static Term equalTo(Term array, Term value) {
        Type element = ContainerTerms.element(array);
        Type common = comparedAs(element, value.type());
        boolean integers = element.bare().isInteger() && value.type().bare().isInteger();
        String sql = "{0} IS NOT DISTINCT FROM {1}"
                + (common.bare().kind() == TypeKind.FLOAT ? " AND NOT coalesce(isnan({0}), false)" : "");
        return Terms.lambda(
                element,
                item -> integers
                        ? Terms.condition(sql, item, value)
                        : Terms.condition(sql, comparable(common, item), comparable(common, value)));
    }

    /** The zeros that end a FixedString count, though a cast would cut them. */
    private static Term comparable(Type common, Term value) {
        return value.type().bare().isText() && common.bare().isText() ? value : Casts.to(common, value);
    }

    /** Any two numbers can be compared, also those that have no supertype. DuckDB compares integers exactly. */
    private static Type comparedAs(Type element, Type value) {
        List<Type> types = List.of(element, value);
        if (Supertypes.find(types).isPresent()
                || !types.stream().allMatch(type -> type.bare().isNumber())) {
            return Supertypes.of(types);
        }
        return (types.stream().allMatch(type -> type.bare().isInteger()) ? INT64 : FLOAT64).nullable();
    }

    private static Term remove(Term array, Term value) {
        return Terms.sql(
                array.type(),
                "list_where({0}, list_transform(list_transform({0}, {1?}), {2?}))",
                array,
                equalTo(array, value),
                Terms.lambda(SimpleType.BOOL, equal -> Terms.condition("NOT {0}", equal)));
    }

    private static Term hasEach(Arguments arguments, boolean all) {
        List<Term> arrays = withoutNulls(arguments);
        Type element = ContainerTerms.element(arrays.get(0));
        if (element.kind() != TypeKind.FLOAT && !element.isContainer()) {
            return KernelCall.of(UINT8, input -> ElementKernels.hasEach(input, all), arrays);
        }
        return Terms.condition(
                all ? "NOT list_contains({0}, false)" : "list_contains({0}, true)",
                Terms.mapElements(
                        arrays.get(1), value -> Terms.sql(SimpleType.BOOL, "{0?}", has(arrays.get(0), value))));
    }

    private static FunctionDefinition sequence(String name, boolean openStart, boolean openEnd) {
        return scalar(name)
                .takes(ARRAY, ARRAY)
                .by(arguments -> KernelCall.of(
                        UINT8, input -> ElementKernels.hasRun(input, openStart, openEnd), withoutNulls(arguments)));
    }

    /** When it looks for one array in another, ClickHouse takes a NULL for the default value. */
    private static List<Term> withoutNulls(Arguments arguments) {
        return ContainerTerms.unified(arguments.all()).stream()
                .map(array -> ContainerTerms.element(array).isNullable()
                        ? Terms.mapElements(
                                array,
                                value -> ContainerTerms.orDefault(
                                        Terms.retyped(value, value.type().bare())))
                        : array)
                .toList();
    }
}
