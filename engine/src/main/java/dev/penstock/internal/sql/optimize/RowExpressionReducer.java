package dev.penstock.internal.sql.optimize;

import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.json.DynamicSubcolumns;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.RowExpression.Apply;
import dev.penstock.internal.sql.plan.RowExpression.Input;
import dev.penstock.internal.sql.plan.RowExpression.Value;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.TimeZones;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reduces terms to expressions of one table's row, following their variables down through projections. */
public final class RowExpressionReducer {
    /** Projections that each use a column twice would make the work grow exponentially. */
    private static final int MOST_STEPS = 50_000;

    /**
     * A term at its place in a plan.
     *
     * @param level the index of the first projection below it
     */
    record Placed(Term term, int level) {
        Placed argument(int index) {
            return new Placed(((Call) term).arguments().get(index), level);
        }
    }

    private final Map<Long, Input> columns = new HashMap<>();
    private final List<Map<Long, Term>> projections;
    private int steps;

    /** @param projections what each node on the way to the table assigns to variables, from the top down */
    RowExpressionReducer(Map<String, Variable> columns, List<Map<Long, Term>> projections) {
        columns.forEach((name, variable) ->
                this.columns.put(variable.id(), new Input(name, RowExpression.plain(variable.type()))));
        this.projections = projections;
    }

    /**
     * For a term of a table's definition. Empty if it is volatile, or has a lambda, a subquery or a variable that is none of
     * the columns. Also empty if the same words could have another value in the session's zone.
     */
    public static Optional<RowExpression> of(Term term, Map<String, Variable> columns) {
        return new RowExpressionReducer(columns, List.of())
                .of(new Placed(term, 0))
                .filter(found -> !TimeZones.differsFromServer() || found instanceof Input || hasOnlyText(found));
    }

    private static boolean hasOnlyText(RowExpression expression) {
        Type type = expression.type();
        return Types.mapLeafTypes(type, leaf -> leaf.isText() ? leaf : SimpleType.STRING)
                        .equals(type)
                && expression.children().stream().allMatch(RowExpressionReducer::hasOnlyText);
    }

    Optional<RowExpression> of(Placed given) {
        Placed placed = definition(given);
        Term term = placed.term();
        Type type = RowExpression.plain(term.type());
        if (isExhausted()) {
            return Optional.empty();
        }
        if (term instanceof Constant constant) {
            return Optional.of(new Value(type, constant.value()));
        }
        if (term instanceof Variable variable) {
            return Optional.<RowExpression>ofNullable(columns.get(variable.id()))
                    .filter(column -> column.type().equals(type));
        }
        if (!(term instanceof Call call) || !isDeterminedByArguments(call)) {
            return Optional.empty();
        }
        List<RowExpression> arguments = new ArrayList<>();
        for (int i = 0; i < call.arguments().size(); i++) {
            Optional<RowExpression> argument = of(placed.argument(i));
            if (argument.isEmpty()) {
                return argument;
            }
            arguments.add(argument.get());
        }
        return Optional.of(new Apply(call.name(), type, arguments));
    }

    /** A lambda is not among a call's arguments, so two calls of a higher-order function could not be told apart. */
    private static boolean isDeterminedByArguments(Call call) {
        List<FunctionDefinition> rows = BuiltInFunctions.TABLE.find(call.name());
        return (!rows.isEmpty() || call.name().equals(DynamicSubcolumns.FUNCTION))
                && rows.stream().noneMatch(row -> row.has(FunctionDefinition.Option.NONDETERMINISTIC))
                && !call.traits().isVolatile()
                && !call.traits().hasSubquery()
                && (rows.stream().noneMatch(row -> row.has(FunctionDefinition.Option.HIGHER_ORDER))
                        || Terms.find(Lambda.class, List.of(call)).isEmpty());
    }

    boolean isExhausted() {
        return ++steps > MOST_STEPS;
    }

    /** Looks through variables, and through the calls that only pass a value on. */
    Placed definition(Placed given) {
        Type type = RowExpression.plain(given.term().type());
        Placed placed = given;
        for (Placed inner = inner(placed);
                inner != null && RowExpression.plain(inner.term().type()).equals(type);
                inner = inner(placed)) {
            placed = inner;
        }
        return placed;
    }

    private @Nullable Placed inner(Placed placed) {
        Term term = placed.term();
        if (term instanceof Argument argument) {
            return new Placed(argument.source(), placed.level());
        }
        if (term instanceof Call call && (isRetyping(call) || passesAnArgumentOn(call))) {
            return new Placed(call.body(), placed.level());
        }
        if (term instanceof Variable variable) {
            for (int level = placed.level(); level < projections.size(); level++) {
                Term assigned = projections.get(level).get(variable.id());
                if (assigned != null) {
                    return new Placed(assigned, level + 1);
                }
            }
        }
        return null;
    }

    private static boolean isRetyping(Call call) {
        return call.name().isEmpty() && call.arguments().isEmpty();
    }

    private static boolean passesAnArgumentOn(Call call) {
        Term body = call.body() instanceof Call inner && isRetyping(inner) ? inner.body() : call.body();
        return body instanceof Argument && body.type().bare().equals(call.type().bare());
    }
}
