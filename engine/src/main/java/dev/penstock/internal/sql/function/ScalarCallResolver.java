package dev.penstock.internal.sql.function;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.FunctionDefinition.Option;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.TermTraits;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the scalar function calls of one statement into typed plan terms, and applies ClickHouse's rules for
 * Nullable and LowCardinality arguments.
 */
public final class ScalarCallResolver {
    private final FunctionRegistry table;
    private final FunctionContext environment;

    /** The number of calls on a Dynamic or a Variant in whose branches these calls are bound. */
    private final int branchDepth;

    public ScalarCallResolver(FunctionRegistry table, FunctionContext environment) {
        this(table, environment, 0);
    }

    private ScalarCallResolver(FunctionRegistry table, FunctionContext environment, int branchDepth) {
        this.table = table;
        this.environment = environment;
        this.branchDepth = branchDepth;
    }

    int branchDepth() {
        return branchDepth;
    }

    ScalarCallResolver inBranch() {
        return new ScalarCallResolver(table, environment, branchDepth + 1);
    }

    public FunctionContext environment() {
        return environment;
    }

    public AggregateCallResolver aggregates() {
        return new AggregateCallResolver(environment, table);
    }

    public Term call(String name, List<Term> arguments) {
        return call(name, null, arguments);
    }

    public Term call(String name, @Nullable LambdaArgument lambda, List<Term> arguments) {
        List<FunctionDefinition> overloads = table.find(name);
        if (lambda != null
                && !overloads.isEmpty()
                && overloads.stream().noneMatch(row -> row.has(Option.HIGHER_ORDER))) {
            throw new PenstockException(ILLEGAL_TYPE_OF_ARGUMENT, "Function " + name + " takes no lambda");
        }
        if (arguments.stream().anyMatch(argument -> Types.hasDynamicValues(argument.type()))
                && overloads.stream().anyMatch(row -> row.signature().takes(arguments.size()))) {
            Optional<Term> dispatched =
                    new DynamicArgumentDispatch(this, overloads.get(0).name(), lambda).bind(arguments);
            if (dispatched.isPresent()) {
                return dispatched.get();
            }
        }
        if (arguments.stream().anyMatch(ScalarCallResolver::isNull)
                && overloads.stream().noneMatch(row -> row.has(Option.SEES_NULLS))
                && overloads.stream().anyMatch(row -> row.signature().takes(arguments.size()))) {
            return Constant.NULL;
        }
        FunctionDefinition row = table.choose(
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
            body = Terms.asLowCardinality(body);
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

    private static Term operand(FunctionDefinition row, Term argument) {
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
    boolean isConstantInClickHouse(Term term) {
        if (term instanceof Argument argument) {
            return isConstantInClickHouse(argument.source());
        }
        if (!(term instanceof Call call) || table.find(call.name()).isEmpty()) {
            return term.traits().isConstant();
        }
        FunctionDefinition row = table.find(call.name()).get(0);
        if (row.has(Option.FOLDS_TO_CONSTANT) && call.body() instanceof Constant) {
            return true;
        }
        if (call.arguments().isEmpty()) {
            return !row.has(Option.COLUMN_WITHOUT_ARGUMENTS) && call.traits().isConstant();
        }
        return !call.traits().isVolatile()
                && !row.has(Option.NEVER_FOLDS)
                && TermTraits.of(call.arguments(), false)
                        .variables()
                        .containsAll(call.traits().variables())
                && call.arguments().stream().allMatch(this::isConstantInClickHouse);
    }

    /** ClickHouse computes a function on the dictionary when that is its only argument that varies. */
    private boolean keepsLowCardinality(FunctionDefinition row, List<Term> arguments) {
        if (arguments.stream().noneMatch(argument -> argument.type().kind() == TypeKind.LOW_CARDINALITY)) {
            return false;
        }
        List<Term> varying = arguments.stream()
                .filter(argument -> !isConstantInClickHouse(argument))
                .toList();
        return !row.has(Option.SEES_LOW_CARDINALITY)
                && !row.has(Option.DROPS_LOW_CARDINALITY)
                && arguments.stream().noneMatch(Subplan.class::isInstance)
                && varying.size() <= 1
                && (varying.isEmpty() ? arguments : varying)
                        .stream().anyMatch(argument -> argument.type().kind() == TypeKind.LOW_CARDINALITY);
    }
}
