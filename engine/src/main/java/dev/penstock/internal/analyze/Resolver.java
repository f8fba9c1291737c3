package dev.penstock.internal.analyze;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.FUNCTION_CANNOT_HAVE_PARAMETERS;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.penstock.internal.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.analyze.step.Constants;
import dev.penstock.internal.analyze.step.Expansions;
import dev.penstock.internal.analyze.step.Grouping;
import dev.penstock.internal.analyze.step.Resolved;
import dev.penstock.internal.analyze.step.Stage;
import dev.penstock.internal.analyze.step.Windows;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Functions;
import dev.penstock.internal.function.LambdaArgument;
import dev.penstock.internal.function.library.Library;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Argument;
import dev.penstock.internal.plan.Term.Call;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Traits;
import dev.penstock.internal.print.ExpressionPrinter;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Aliased;
import dev.penstock.internal.syntax.Expression.Arrow;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.Expression.Subquery;
import dev.penstock.internal.syntax.Expression.Windowed;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.syntax.Source.NamedSource;
import dev.penstock.internal.syntax.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the expressions of one SELECT into terms. */
final class Resolver {
    private static final Set<String> SET_FUNCTIONS = Set.of("in", "notIn", "globalIn", "globalNotIn");

    private final Surroundings surroundings;
    private final Functions functions;
    private final Columns columns;
    private final Aliases aliases;
    private final Subqueries subqueries;
    private final Names names;
    private final Settings settings;

    /** The calls of randConstant. An expression may be resolved several times, and must have the same value each time. */
    private final Map<String, Resolved> drawnConstants = new HashMap<>();

    Resolver(Surroundings surroundings, Columns columns, Aliases aliases) {
        this.surroundings = surroundings;
        this.functions = surroundings.functions();
        this.columns = columns;
        this.aliases = aliases;
        this.subqueries = new Subqueries(surroundings);
        this.names = new Names(surroundings, columns, aliases, this::resolve);
        this.settings = surroundings.context().settings();
    }

    Resolved resolve(Expression expression, Stage stage) {
        return resolve(expression, Scope.of(stage));
    }

    List<Resolved> resolveAll(List<Expression> expressions, Stage stage) {
        return arguments(expressions, Scope.of(stage));
    }

    /** With asterisks and the like written out. */
    List<Expression> expand(List<Expression> expressions, Stage stage) {
        return expand(expressions, Scope.of(stage));
    }

    String nameOf(Identifier identifier) {
        return names.nameOf(identifier);
    }

    private Resolved resolve(Expression expression, Scope scope) {
        return scope.stage().grouped(surroundings.budget().spend(() -> dispatch(expression, scope)));
    }

    private Resolved dispatch(Expression expression, Scope scope) {
        if (expression instanceof Literal literal) {
            String text = ExpressionPrinter.oneLine(literal);
            surroundings.budget().spendOnText(text.length());
            return new Resolved(Constants.of(literal), text, null);
        }
        if (expression instanceof Identifier identifier) {
            return names.identifier(identifier, scope);
        }
        if (expression instanceof Expression.Placeholder placeholder) {
            return placeholder.place().locating(() -> names.parameter(placeholder));
        }
        if (expression instanceof Aliased aliased) {
            return resolve(aliased.expression(), scope.expanding(aliased.alias(), true));
        }
        if (expression instanceof Invocation invocation) {
            return invocation.place().locating(() -> invocation(invocation, scope));
        }
        if (expression instanceof Windowed windowed) {
            return windowed.place().locating(() -> windowed(windowed, scope));
        }
        if (expression instanceof Subquery subquery) {
            return subquery.place().locating(() -> subqueries.scalar(subquery, site(scope)));
        }
        throw expression
                .place()
                .error(
                        BAD_ARGUMENTS,
                        expression instanceof Arrow
                                ? "A lambda can only be the first argument of a function such as arrayMap"
                                : "An asterisk cannot stand here");
    }

    private Subqueries.Site site(Scope scope) {
        return new Subqueries.Site(
                name -> names.column(name, scope).or(() -> surroundings.outer().find(name)), scope.isInLambda());
    }

    private Resolved invocation(Invocation invocation, Scope scope) {
        String name = invocation.name();
        if (name.equals("arrayJoin")) {
            Expansions expansions = scope.stage().expansions();
            if (expansions == null) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "Function arrayJoin cannot stand here, where a row must give one value");
            }
            return expansions.add(arguments(invocation.arguments(), scope.earlier(scope.stage())));
        }
        if (name.equalsIgnoreCase("grouping")) {
            return grouping(name, scope)
                    .omittedKeys(arguments(
                            invocation.arguments(), scope.earlier(scope.stage().beforeGrouping())));
        }
        if (Windows.needsWindow(name)) {
            throw new PenstockException(BAD_ARGUMENTS, "Function " + name + " needs a window. Add OVER");
        }
        return functions.aggregates().isAggregate(name) ? aggregate(invocation, scope) : call(invocation, scope);
    }

    private static Grouping grouping(String function, Scope scope) {
        Grouping grouping = scope.stage().grouping();
        if (grouping == null) {
            throw new PenstockException(
                    ILLEGAL_AGGREGATION,
                    "Aggregate function " + function
                            + " cannot be in WHERE, in GROUP BY or inside another aggregate. If an alias hides a column here, rename the alias");
        }
        return grouping;
    }

    private Resolved aggregate(Invocation invocation, Scope scope) {
        Grouping grouping = grouping(invocation.name(), scope);
        Scope rows = scope.earlier(scope.stage().beforeGrouping());
        List<Resolved> parameters = arguments(invocation.parameters(), rows);
        String function = invocation.name()
                + (settings.get(QuerySettings.AGGREGATES_NULL_FOR_EMPTY)
                                && !invocation.name().endsWith("OrNull")
                        ? "OrNull"
                        : "");
        String name = function
                + parameters.stream()
                        .map(parameter -> "<" + parameter.identity() + ">")
                        .collect(joining());
        return grouping.addAggregate(
                name,
                aggregated(invocation, rows),
                operands -> functions.aggregates().call(function, Resolved.terms(parameters), operands));
    }

    private Resolved windowed(Windowed call, Scope scope) {
        Windows windows = scope.stage().windows();
        if (windows == null) {
            throw new PenstockException(
                    ILLEGAL_AGGREGATION,
                    "A window function can only be in the SELECT list, in QUALIFY or in ORDER BY, and not inside an aggregate or another window function");
        }
        Scope rows = scope.earlier(scope.stage().beforeWindows());
        return windows.add(
                call,
                arguments(call.function().parameters(), rows),
                aggregated(call.function(), rows),
                expression -> resolve(expression, rows));
    }

    /** The arguments of an aggregate, of which {@code count(*)} has none. */
    private List<Resolved> aggregated(Invocation invocation, Scope scope) {
        return invocation.countsRows() ? List.of() : arguments(invocation.arguments(), scope);
    }

    private Resolved call(Invocation invocation, Scope scope) {
        String name = invocation.name();
        List<Expression> given = given(invocation);
        if (name.equals("exists") && given.size() == 1 && given.get(0) instanceof Subquery subquery) {
            return subqueries.exists(subquery, site(scope));
        }
        if (!invocation.parameters().isEmpty() && !Library.TABLE.find(name).isEmpty()) {
            throw new PenstockException(FUNCTION_CANNOT_HAVE_PARAMETERS, "Function " + name + " takes no parameters");
        }
        if (named(name).orElse(null) instanceof Arrow function) {
            List<Resolved> parts = arguments(given, scope);
            List<Term> values = parts.stream()
                    .map(Resolved::term)
                    .map(term -> term instanceof Constant ? term : new Argument(term.type(), term))
                    .toList();
            Term body = new UserLambda(function, scope, parts).apply(values);
            return Resolved.of(new Call("", body.type(), values, body), name, parts);
        }
        Arrow arrow = given.isEmpty() ? null : lambda(given.get(0));
        Optional<Query> set = SET_FUNCTIONS.contains(name) && given.size() == 2 && arrow == null
                ? setQuery(given.get(1), scope)
                : Optional.empty();
        List<Resolved> parts = new ArrayList<>(
                arguments(given.subList(arrow == null ? 0 : 1, set.isPresent() ? 1 : given.size()), scope));
        set.ifPresent(query -> parts.add(subqueries.set(query, Resolved.terms(parts), site(scope))));
        List<Term> terms = Resolved.terms(parts);
        if (!terms.stream().allMatch(Constant.class::isInstance)) {
            surroundings.budget().spendOnCall();
        }
        Term result = functions.call(name, arrow == null ? null : new UserLambda(arrow, scope, parts), terms);
        Resolved resolved = Resolved.of(result, name, parts);
        if (name.equals("randConstant")) {
            return drawnConstants.computeIfAbsent(resolved.identity(), unused -> resolved);
        }
        Expansions expansions = scope.stage().expansions();
        return expansions != null && isDraw(name, result, terms, scope) ? expansions.addDraw(resolved) : resolved;
    }

    /**
     * Whether the call is a random value, such as rand(), that is computed once for each row. In a lambda, a non-
     * constant argument asks for a new value for each element instead.
     */
    private static boolean isDraw(String function, Term result, List<Term> arguments, Scope scope) {
        Traits given = Traits.of(arguments, false);
        return result.traits().isVolatile()
                && result.traits().variables().isEmpty()
                && !given.isVolatile()
                && !function.equals("materialize")
                && (!scope.isInLambda() || given.isConstant());
    }

    private Optional<Expression> named(String name) {
        return aliases.find(name)
                .map(Aliases.Alias::expression)
                .or(() -> Optional.ofNullable(surroundings.expressions().get(name)));
    }

    /** A lambda may have been named in WITH. */
    private @Nullable Arrow lambda(Expression argument) {
        return (argument instanceof Identifier name ? named(name.dotted()).orElse(name) : argument)
                        instanceof Arrow arrow
                ? arrow
                : null;
    }

    /** The name of a dictionary may stand without quotes, and the list after IN may be empty. */
    private List<Expression> given(Invocation invocation) {
        List<Expression> given = new ArrayList<>(invocation.arguments());
        if (SET_FUNCTIONS.contains(invocation.name())
                && given.size() == 2
                && given.get(1) instanceof Invocation list
                && list.name().equals("tuple")
                && list.arguments().isEmpty()) {
            given.set(1, Invocation.of("array", list.place()));
        }
        if (invocation.name().startsWith("dict")
                && !given.isEmpty()
                && given.get(0) instanceof Identifier name
                && named(name.dotted()).isEmpty()) {
            given.set(0, new Literal(Bytes.of(name.dotted()), name.place()));
        }
        return given;
    }

    /** The right side of IN is a query if it is one, or if it is a name that can only be a table's. */
    private Optional<Query> setQuery(Expression expression, Scope scope) {
        if (!(expression instanceof Identifier name)) {
            return expression instanceof Subquery subquery ? Optional.of(subquery.query()) : Optional.empty();
        }
        List<String> parts = name.parts();
        if (scope.parameters().containsKey(parts.get(0)) || columns.find(name).isPresent()) {
            return Optional.empty();
        }
        if (named(parts.get(0)).isPresent() || parts.size() > 2) {
            return Optional.empty();
        }
        TableName table = new TableName(parts.size() == 2 ? parts.get(0) : null, parts.get(parts.size() - 1));
        return Optional.of(Select.allFrom(new NamedSource(table, null, false, name.place())));
    }

    private List<Expression> expand(List<Expression> expressions, Scope scope) {
        Asterisks asterisks = new Asterisks(
                columns, expression -> resolve(expression, scope).term().type());
        List<Expression> expanded = new ArrayList<>();
        for (Expression expression : expressions) {
            expanded.addAll(asterisks.expand(expression));
        }
        return expanded;
    }

    private List<Resolved> arguments(List<Expression> expressions, Scope scope) {
        List<Resolved> arguments = new ArrayList<>();
        for (Expression expression : expand(expressions, scope)) {
            arguments.add(resolve(expression, scope));
        }
        return arguments;
    }

    /** Adds its body to the parts of the call, so that the body counts for the call's identity. */
    private final class UserLambda implements LambdaArgument {
        private final Arrow arrow;
        private final Scope scope;
        private final List<Resolved> parts;

        UserLambda(Arrow arrow, Scope scope, List<Resolved> parts) {
            this.arrow = arrow;
            this.scope = scope;
            this.parts = parts;
        }

        @Override
        public int parameterCount() {
            return arrow.parameters().size();
        }

        @Override
        public Term apply(List<Term> values) {
            if (values.size() != parameterCount()) {
                throw new PenstockException(
                        NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                        "The lambda must have " + values.size() + " parameters, not " + parameterCount());
            }
            Map<String, Resolved> parameters = new HashMap<>(scope.parameters());
            for (int i = 0; i < values.size(); i++) {
                parameters.put(
                        arrow.parameters().get(i),
                        new Resolved(values.get(i), "$" + scope.parameters().size() + "." + i, null));
            }
            Resolved body = surroundings
                    .budget()
                    .spendOnLambda(
                            () -> resolve(arrow.body(), new Scope(scope.stage(), parameters, scope.expanding(), true)));
            parts.add(body);
            return body.term();
        }
    }
}
