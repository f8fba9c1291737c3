package dev.penstock.internal.function;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.internal.type.IntegerType.UINT8;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.FunctionRow.Option;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Argument;
import dev.penstock.internal.plan.Term.Call;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Subplan;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.plan.Traits;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.LowCardinalityType;
import dev.penstock.internal.type.NullableType;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the scalar function calls of one statement into typed plan terms, and applies ClickHouse's rules for
 * Nullable and LowCardinality arguments.
 */
public final class Functions {
    private final FunctionTable table;
    private final Environment environment;

    public Functions(FunctionTable table, Environment environment) {
        this.table = table;
        this.environment = environment;
    }

    public Environment environment() {
        return environment;
    }

    public Aggregates aggregates() {
        return new Aggregates(environment, table);
    }

    public Term call(String name, List<Term> arguments) {
        return call(name, null, arguments);
    }

    public Term call(String name, @Nullable LambdaArgument lambda, List<Term> arguments) {
        List<FunctionRow> overloads = table.find(name);
        if (lambda != null
                && !overloads.isEmpty()
                && overloads.stream().noneMatch(row -> row.has(Option.HIGHER_ORDER))) {
            throw new PenstockException(ILLEGAL_TYPE_OF_ARGUMENT, "Function " + name + " takes no lambda");
        }
        if (arguments.stream().anyMatch(Functions::isNull)
                && overloads.stream().noneMatch(row -> row.has(Option.SEES_NULLS))
                && overloads.stream().anyMatch(row -> row.signature().takes(arguments.size()))) {
            return Constant.NULL;
        }
        FunctionRow row = table.choose(
                name, arguments.stream().map(argument -> argument.type().bare()).toList());
        List<Term> operands =
                arguments.stream().map(argument -> operand(row, argument)).toList();
        Term body = row.binder().bind(new Arguments(this, row.name(), operands, lambda));
        Type type = body.type();
        if (!row.has(Option.SEES_NULLS)
                && arguments.stream().anyMatch(argument -> argument.type().isNullable())) {
            if (type.isArrayOrMap()) {
                return call(
                        name,
                        lambda,
                        arguments.stream()
                                .map(argument -> orDefault(name, argument))
                                .toList());
            }
            type = type.nullable();
            body = row.has(Option.PROPAGATES_NULLS) && !type.bare().isContainer()
                    ? body
                    : guarded(body, type, arguments, operands);
        }
        if (keepsLowCardinality(row, arguments) && LowCardinalityType.canWrap(type)) {
            type = new LowCardinalityType(type);
            body = Terms.inDictionary(body);
        }
        return body instanceof Constant constant
                        && !row.has(Option.COLUMN_WITHOUT_ARGUMENTS)
                        && arguments.stream()
                                .allMatch(argument -> argument.traits().isConstant())
                ? new Constant(type, constant.value())
                : Call.of(row.name(), type, operands, body);
    }

    private static boolean isNull(Term term) {
        return term.type().equals(NullableType.NULL);
    }

    private static Term operand(FunctionRow row, Term argument) {
        Type type = argument.type();
        if (!row.has(Option.SEES_LOW_CARDINALITY)) {
            type = row.has(Option.SEES_NULLS) ? type.withoutLowCardinality() : type.bare();
        }
        if (argument instanceof Constant constant && (constant.value() != null || type.isNullable())) {
            return new Constant(type, constant.value());
        }
        return new Argument(type, argument);
    }

    /**
     * An array or a map cannot be NULL, so ClickHouse computes it from what lies under a NULL argument. That is the
     * default in a column, but whatever was left there in a computed number.
     */
    private Term orDefault(String name, Term argument) {
        if (argument.type().isNullable()
                && argument instanceof Call
                && !argument.type().bare().isText()) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "Function %s has no defined result for a computed %s that is NULL. Put ifNull around it"
                            .formatted(name, argument.type()));
        }
        if (!argument.type().isNullable()) {
            return argument;
        }
        Constant fallback = Constant.defaultOf(argument.type().bare());
        return Terms.sql(fallback.type(), "coalesce({0}, {1})", argument, fallback);
    }

    private static Term guarded(Term body, Type type, List<Term> arguments, List<Term> operands) {
        List<Term> nullable = IntStream.range(0, arguments.size())
                .filter(i -> arguments.get(i).type().isNullable())
                .mapToObj(operands::get)
                .toList();
        Term anyNull = Terms.condition(UINT8, Terms.holes(nullable.size(), "{%d} IS NULL", " OR "), nullable);
        return Terms.sql(type, "CASE WHEN {0?} THEN {1} ELSE {2} END", anyNull, Constant.defaultOf(type), body);
    }

    /** Whether ClickHouse takes a term for a constant. */
    boolean isFolded(Term term) {
        if (term instanceof Argument argument) {
            return isFolded(argument.source());
        }
        if (!(term instanceof Call call) || table.find(call.name()).isEmpty()) {
            return term.traits().isConstant();
        }
        FunctionRow row = table.find(call.name()).get(0);
        if (row.has(Option.FOLDS) && call.body() instanceof Constant) {
            return true;
        }
        if (call.arguments().isEmpty()) {
            return !row.has(Option.COLUMN_WITHOUT_ARGUMENTS) && call.traits().isConstant();
        }
        return !call.traits().isVolatile()
                && !row.has(Option.NEVER_FOLDS)
                && Traits.of(call.arguments(), false)
                        .variables()
                        .containsAll(call.traits().variables())
                && call.arguments().stream().allMatch(this::isFolded);
    }

    /** ClickHouse computes a function on the dictionary when that is its only argument that varies. */
    private boolean keepsLowCardinality(FunctionRow row, List<Term> arguments) {
        if (arguments.stream().noneMatch(argument -> argument.type().kind() == Kind.LOW_CARDINALITY)) {
            return false;
        }
        List<Term> varying =
                arguments.stream().filter(argument -> !isFolded(argument)).toList();
        return !row.has(Option.SEES_LOW_CARDINALITY)
                && !row.has(Option.DROPS_LOW_CARDINALITY)
                && arguments.stream().noneMatch(Subplan.class::isInstance)
                && varying.size() <= 1
                && (varying.isEmpty() ? arguments : varying)
                        .stream().anyMatch(argument -> argument.type().kind() == Kind.LOW_CARDINALITY);
    }
}
