package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.SortOrders;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Comparisons, and the functions that choose by them. */
public final class ComparisonFunctions {
    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    Stream.of(Comparison.values()).map(Comparison::row),
                    Stream.of(
                            scalar("isNotDistinctFrom")
                                    .takes(ANY, ANY)
                                    .with(SEES_NULLS)
                                    .by(arguments -> same(arguments, arguments.get(0), arguments.get(1))),
                            scalar("isDistinctFrom")
                                    .takes(ANY, ANY)
                                    .with(SEES_NULLS)
                                    .by(arguments -> Terms.condition(
                                            "NOT {0?}", same(arguments, arguments.get(0), arguments.get(1)))),
                            extreme("least"),
                            extreme("greatest"),
                            scalar("clamp").takes(ANY, ANY, ANY).by(ComparisonFunctions::clamp)))
            .toList();

    private ComparisonFunctions() {}

    /** Equality in which NULL equals NULL. */
    static Term same(Arguments arguments, Term left, Term right) {
        if (left.type().bare() instanceof TupleType first
                && right.type().bare() instanceof TupleType second
                && first.elements().size() == second.elements().size()) {
            List<Term> elements = IntStream.range(0, first.elements().size())
                    .mapToObj(i -> same(arguments, Casts.element(left, i), Casts.element(right, i)))
                    .toList();
            return left.type().isNullable() || right.type().isNullable()
                    ? Terms.condition(
                            "({0} IS NULL) = ({1} IS NULL) AND ({0} IS NULL OR {2?})", left, right, Terms.all(elements))
                    : Terms.all(elements);
        }
        Term equal = arguments.call("equals", left, right);
        return equal.type().isNullable()
                ? Terms.condition("coalesce({2?}, {0} IS NULL AND {1} IS NULL)", left, right, equal)
                : equal;
    }

    /** NULL is skipped. */
    private static FunctionDefinition extreme(String name) {
        return scalar(name).takes(ANY).repeated(ANY).with(ANY_CASE, SEES_NULLS).by(arguments -> {
            if (arguments.count() == 2
                    && arguments.types().stream().allMatch(type -> type.isNumber() || type.isDecimal())) {
                return ofTwoNumbers(name, arguments);
            }
            Type type = Casts.commonType(arguments.all());
            List<Term> operands = Casts.each(type, arguments.all());
            String values = Terms.holes(operands.size(), "{%d}", ", ");
            if (type.bare() == SimpleType.UUID) {
                List<Term> keys = operands.stream().map(SortOrders::key).toList();
                // A key is the UUID with its halves swapped, so the key of a key is the UUID again.
                return SortOrders.key(Terms.sql(type, name + "(" + values + ")", keys));
            }
            // For DuckDB nan is the greatest number, and here it loses to all others.
            return name.equals("greatest") && type.bare().kind() == TypeKind.FLOAT
                    ? Terms.sql(type, "-least(" + Terms.holes(operands.size(), "-{%d}", ", ") + ")", operands)
                    : Terms.sql(type, name + "(" + values + ")", operands);
        });
    }

    /** ClickHouse treats these as arithmetic, with types of its own. Where one is nan, the second wins. */
    private static Term ofTwoNumbers(String name, Arguments arguments) {
        List<Term> numbers = arguments.all().stream().map(Casts::asNumber).toList();
        List<Type> types = numbers.stream().map(Term::type).toList();
        if (Set.copyOf(types).equals(Set.of(INT64, UINT64))) {
            return Terms.sql(name.equals("least") ? INT64 : UINT64, name + "({0}, {1})", numbers);
        }
        List<Type> decimals =
                types.stream().filter(DecimalType.class::isInstance).toList();
        boolean floats = types.stream().anyMatch(FloatType.class::isInstance);
        if (types.contains(UINT64)
                && types.stream().anyMatch(type -> type instanceof IntegerType integer && integer.signed())) {
            return arguments.call(name, Casts.to(WideIntegerType.INT128, numbers.get(0)), numbers.get(1));
        }
        Type type = floats
                ? Supertypes.find(types).orElse(FLOAT64)
                : decimals.size() == 1 ? decimals.get(0) : Supertypes.of(types);
        Term first = Casts.to(type, numbers.get(0));
        Term second = Casts.to(type, numbers.get(1));
        return floats
                ? Terms.sql(
                        type,
                        "CASE WHEN {2?} THEN {0} ELSE {1} END",
                        first,
                        second,
                        arguments.call(name.equals("least") ? "less" : "greater", first, second))
                : Terms.sql(type, name + "({0}, {1})", first, second);
    }

    private static Term clamp(Arguments arguments) {
        Type type = Casts.commonType(arguments.all());
        return Terms.sql(
                type,
                "CASE WHEN {1} > {2} THEN {3} ELSE least(greatest({0}, {1}), {2}) END",
                Casts.to(type, arguments.get(0)),
                Casts.to(type, arguments.get(1)),
                Casts.to(type, arguments.get(2)),
                Terms.failure(type, BAD_ARGUMENTS, "The minimum of clamp is greater than its maximum"));
    }
}
