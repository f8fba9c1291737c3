package dev.penstock.internal.sql.function.operator;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.AccurateCasts;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** IN and NOT IN. A NULL on the left gives NULL, and one on the right matches nothing. */
public final class MembershipFunctions {
    /** A longer list stays in Java, since DuckDB takes longer to plan it than a kernel takes to search it. */
    private static final int LONGEST_WRITTEN_LIST = 1000;

    private static final int LONGEST_SCANNED_LIST = 200;
    private static final int SHORTEST_JOINED_LIST = 5;

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("in", "globalIn").takes(ANY, ANY).with(SEES_NULLS).by(arguments -> in(arguments, false)),
            scalar("nullIn", "globalNullIn").takes(ANY, ANY).with(SEES_NULLS).by(MembershipFunctions::nullIn),
            scalar("notNullIn", "globalNotNullIn")
                    .takes(ANY, ANY)
                    .with(SEES_NULLS)
                    .by(arguments -> BasicTerms.not(nullIn(arguments))),
            scalar("notIn", "globalNotIn").takes(ANY, ANY).with(SEES_NULLS).by(arguments -> {
                Term in = in(arguments, false);
                return Terms.condition(in.type(), "NOT {0?}", List.of(in));
            }));

    private MembershipFunctions() {}

    /** Whether a value of the type can be NULL, or be a tuple with a NULL element. */
    public static boolean mayHoldNull(Type type) {
        return type.isNullable()
                || (type instanceof TupleType tuple
                        && tuple.elements().stream().anyMatch(MembershipFunctions::mayHoldNull));
    }

    /** IN under {@code transform_null_in}, where NULL is a value like any other. */
    private static Term nullIn(Arguments arguments) {
        Term right = arguments.get(1);
        boolean hasNull = false;
        if (mayHoldNull(arguments.type(0))) {
            if (!right.traits().isConstant()) {
                throw PenstockException.unsupported("With transform_null_in, a Nullable value IN a column");
            }
            hasNull =
                    members(
                                    arguments.type(0).bare(),
                                    new Constant(
                                            right.type(),
                                            arguments.environment().evaluate(right)))
                            .stream()
                            .anyMatch(member -> member.value() == null);
        }
        return Terms.condition("coalesce({0?}, " + hasNull + ")", in(arguments, true));
    }

    /** @param matchesNulls whether a NULL element of a tuple matches another */
    private static Term in(Arguments arguments, boolean matchesNulls) {
        Term left = arguments.get(0);
        Term right = arguments.get(1);
        Type result = left.type().isNullable() ? UINT8.nullable() : UINT8;
        boolean isNull = left.type().equals(NullableType.NULL);
        if (right instanceof Argument set && set.source() instanceof Subplan subplan) {
            return isNull ? Constant.NULL : inSubquery(result, left, subplan);
        }
        if (!right.traits().isConstant() || !arguments.isConstantInClickHouse(1)) {
            return inVarying(arguments, left, right);
        }
        if (isNull) {
            return Constant.NULL;
        }
        Type type = left.type().bare();
        List<Constant> members =
                members(type, new Constant(right.type(), arguments.environment().evaluate(right))).stream()
                        .flatMap(member -> converted(type, member, matchesNulls).stream())
                        .distinct()
                        .toList();
        if (members.isEmpty()) {
            return Terms.condition(result, "CASE WHEN {0} IS NOT NULL THEN false END", List.of(left));
        }
        // ClickHouse compares bits, so that 0. is not -0.
        boolean byBits = members.stream().anyMatch(member -> member.value() instanceof Double number && number == 0);
        if (byBits
                || members.size() > LONGEST_WRITTEN_LIST
                || (type instanceof TupleType && members.stream().anyMatch(member -> holdsNull(member.value())))) {
            return inSet(result, left, members);
        }
        String list = IntStream.rangeClosed(1, members.size())
                .mapToObj(i -> "{" + i + "}")
                .collect(joining(", ", "{0} IN (", ")"));
        String sql = type.isContainer() ? "coalesce(" + list + ", false)" : list;
        List<Term> operands = new ArrayList<>(List.of(left));
        operands.addAll(members);
        if (type.isContainer() && left.type().isNullable()) {
            sql = "CASE WHEN {0} IS NOT NULL THEN " + sql + " END";
        }
        if (members.size() < SHORTEST_JOINED_LIST) {
            return Terms.condition(result, sql, operands);
        }
        Term unjoined =
                members.size() <= LONGEST_SCANNED_LIST ? inArray(result, left, members) : inSet(result, left, members);
        // DuckDB makes a join of a longer list, which evaluates the left side even in a branch not taken.
        if (!(left instanceof Argument argument && argument.source() instanceof Variable)) {
            return unjoined;
        }
        operands.add(unjoined);
        return new Template(result, Template.Form.JOINED_CONDITION, sql, List.copyOf(operands));
    }

    /** Empty if no value of the type matches the member. A NULL always matches another in a tuple within a tuple. */
    private static Optional<Constant> converted(Type type, Constant member, boolean matchesNulls) {
        if (!(type instanceof TupleType tuple
                && member.type().bare() instanceof TupleType given
                && member.value() instanceof List<?> values
                && values.size() == tuple.elements().size())) {
            return ComparedConstants.of(type, member);
        }
        List<@Nullable Object> elements = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            Type wanted = tuple.elements().get(i);
            Optional<Constant> element =
                    converted(wanted.bare(), new Constant(given.elements().get(i), values.get(i)), true);
            if (element.isEmpty() && !(matchesNulls && values.get(i) == null && wanted.isNullable())) {
                return Optional.empty();
            }
            elements.add(element.map(Constant::value).orElse(null));
        }
        return Optional.of(new Constant(tuple, elements));
    }

    private static boolean holdsNull(@Nullable Object value) {
        return value == null
                || (value instanceof List<?> values && values.stream().anyMatch(MembershipFunctions::holdsNull));
    }

    private static Term inArray(Type result, Term left, List<Constant> members) {
        List<@Nullable Object> values =
                members.stream().<@Nullable Object>map(Constant::value).toList();
        return Terms.condition(
                result,
                left.type().isNullable()
                        ? "CASE WHEN {0} IS NOT NULL THEN list_position({1}, {0}) IS NOT NULL END"
                        : "list_position({1}, {0}) IS NOT NULL",
                List.of(left, new Constant(new ArrayType(left.type().bare()), values)));
    }

    private static Term inSet(Type result, Term left, List<Constant> members) {
        Set<@Nullable Object> values = members.stream().map(Constant::value).collect(Collectors.toSet());
        if (values.stream().allMatch(Long.class::isInstance)) {
            long[] sorted = values.stream().mapToLong(Long.class::cast).sorted().toArray();
            return Terms.kernel(
                    result, Kernels.longToLong(value -> Arrays.binarySearch(sorted, value) >= 0 ? 1 : 0), left);
        }
        return Terms.java(result, row -> values.contains(row[0]) ? 1L : 0L, left);
    }

    /** ClickHouse compares with one computed value as = does, but gives no NULL. */
    private static Term inVarying(Arguments arguments, Term left, Term right) {
        boolean isSingle = !right.type().isContainer();
        if (isSingle && right instanceof Argument computed && computed.source() instanceof Call) {
            return Terms.condition("coalesce({0?}, false)", arguments.call("equals", left, right));
        }
        Type type = left.type().bare();
        Type other = right.type().bare();
        boolean isConverted = type == SimpleType.BOOL
                || type.isDateTime()
                || (type instanceof IntegerType integer && integer.signed() && (other == UINT64 || other.isDateTime()));
        if (isSingle && left.traits().isConstant() && isConverted && !type.equals(other)) {
            throw new PenstockException(
                    TYPE_MISMATCH, "A constant " + type + " IN a column of " + other + " has no defined result. Use =");
        }
        if (type == SimpleType.NOTHING) {
            return Constant.defaultOf(UINT8.nullable());
        }
        // Where no type holds both numbers, ClickHouse converts the right one, which may wrap around.
        boolean wraps = type.isInteger()
                && (other.isInteger() || other.kind() == TypeKind.DATE_TIME)
                && Supertypes.find(List.of(type, other)).isEmpty();
        Term candidate = wraps ? Casts.to(right.type().isNullable() ? type.nullable() : type, right) : right;
        return Terms.retyped(inColumns(arguments, left, candidate), UINT8.nullable());
    }

    private static List<Constant> members(Type left, Constant right) {
        if (!isList(left, right.type().bare()) || !(right.value() instanceof List<?> values)) {
            return List.of(right);
        }
        return IntStream.range(0, values.size())
                .mapToObj(i -> right.type() instanceof ArrayType array
                        ? new Constant(array.element(), values.get(i))
                        : (Constant) Casts.element(right, i))
                .toList();
    }

    /** The right side is a list of candidates, unless it has the shape of the left and so is the only one. */
    private static boolean isList(Type left, Type right) {
        if (right instanceof ArrayType array && array.element() == SimpleType.NOTHING) {
            return !(left instanceof ArrayType);
        }
        return right.isContainer()
                && !(right instanceof MapType)
                && (left.kind() != right.kind() || depth(right) > depth(left));
    }

    private static int depth(Type type) {
        if (type.bare() instanceof TupleType tuple) {
            return 1
                    + tuple.elements().stream()
                            .mapToInt(MembershipFunctions::depth)
                            .max()
                            .orElse(0);
        }
        return type instanceof ArrayType array ? 1 + depth(array.element()) : 0;
    }

    private static Term inColumns(Arguments arguments, Term left, Term right) {
        if (!isList(left.type().bare(), right.type())) {
            return found(left, arguments.call("equals", left, right));
        }
        if (right.type() instanceof TupleType tuple) {
            List<Term> tests = IntStream.range(0, tuple.elements().size())
                    .mapToObj(i -> arguments.call("equals", left, Terms.element(right, i)))
                    .toList();
            return found(left, Terms.condition(UINT8, Terms.holes(tests.size(), "{%d?}", " OR "), tests));
        }
        Term equal =
                Terms.lambda(((ArrayType) right.type()).element(), element -> arguments.call("equals", left, element));
        return found(left, Terms.condition("len(list_filter({0}, {1?})) > 0", right, equal));
    }

    private static Term found(Term left, Term test) {
        return Terms.condition(
                left.type().isNullable() ? UINT8.nullable() : UINT8,
                "CASE WHEN {0} IS NOT NULL THEN coalesce({1?}, false) END",
                List.of(left, test));
    }

    private static Term inSubquery(Type result, Term left, Subplan set) {
        if (width(left.type()) != width(set.type())) {
            throw new PenstockException(
                    NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "IN has %d columns on the left and %d on the right"
                            .formatted(width(left.type()), width(set.type())));
        }
        if (left.type().equals(set.type()) && !left.type().bare().isContainer()) {
            return Terms.condition(result, "{0} IN {1}", List.of(left, set));
        }
        return found(left, Terms.condition("{0} IN {1}", asMember(set.type(), left), set));
    }

    private static int width(Type type) {
        return type.bare() instanceof TupleType tuple ? tuple.elements().size() : 1;
    }

    /** A value that the set's type cannot hold becomes NULL, which is in no set. */
    private static Term asMember(Type type, Term value) {
        if (type.bare() instanceof TupleType tuple && value.type().bare() instanceof TupleType) {
            return Terms.tuple(
                    tuple,
                    IntStream.range(0, tuple.elements().size())
                            .mapToObj(i -> asMember(tuple.elements().get(i), Casts.element(value, i)))
                            .toList());
        }
        if (type.bare() == SimpleType.NOTHING || value.type().bare() == SimpleType.NOTHING) {
            return new Constant(type.nullable(), null);
        }
        if (type.bare().isContainer()) {
            return Casts.to(type, value);
        }
        Term given = Terms.retyped(value, value.type().bare());
        Term converted = AccurateCasts.orNull(type.bare(), given);
        // The cast cuts off a fraction of a second, and such a time is not among whole seconds.
        return given.type() instanceof DateTime64Type && type.bare() instanceof DateTimeType
                ? Terms.sql(
                        converted.type(),
                        "CASE WHEN {0} = {1} THEN {2} END",
                        Casts.to(given.type().nullable(), converted),
                        given,
                        converted)
                : converted;
    }
}
