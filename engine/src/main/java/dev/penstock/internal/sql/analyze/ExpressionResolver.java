package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.FUNCTION_CANNOT_HAVE_PARAMETERS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.sql.analyze.step.GroupByCollector;
import dev.penstock.internal.sql.analyze.step.LiteralConstants;
import dev.penstock.internal.sql.analyze.step.ResolvedExpression;
import dev.penstock.internal.sql.analyze.step.RowExpandingCalls;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.analyze.step.WindowCallCollector;
import dev.penstock.internal.sql.function.LambdaArgument;
import dev.penstock.internal.sql.function.ScalarCallResolver;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Argument;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.TermTraits;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.print.ResultColumnNames;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.Expression.Subquery;
import dev.penstock.internal.sql.syntax.Expression.WindowedCall;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the expressions of one SELECT into terms. */
final class ExpressionResolver {
    private static final Set<String> SET_FUNCTIONS = Set.of("in", "notIn", "globalIn", "globalNotIn");

    private final OuterScope surroundings;
    private final ScalarCallResolver functions;
    private final FromColumns columns;
    private final Aliases aliases;
    private final SubqueryPlanner subqueries;
    private final NameResolver names;
    private final CallSettingsRewriter settings;

    /** The calls of randConstant. An expression may be resolved several times, and must have the same value each time. */
    private final Map<String, ResolvedExpression> randomConstants = new HashMap<>();

    ExpressionResolver(OuterScope surroundings, FromColumns columns, Aliases aliases) {
        this.surroundings = surroundings;
        this.functions = surroundings.functions();
        this.columns = columns;
        this.aliases = aliases;
        this.subqueries = new SubqueryPlanner(surroundings);
        this.names = new NameResolver(surroundings, columns, aliases, this::resolve);
        this.settings = new CallSettingsRewriter(surroundings.context().settings());
    }

    ResolvedExpression resolve(Expression expression, SelectStage stage) {
        return resolve(expression, ExpressionScope.of(stage));
    }

    List<ResolvedExpression> resolveAll(List<Expression> expressions, SelectStage stage) {
        return arguments(expressions, ExpressionScope.of(stage));
    }

    /** With asterisks and the like written out. */
    List<Expression> expand(List<Expression> expressions, SelectStage stage) {
        return expand(expressions, ExpressionScope.of(stage));
    }

    String nameOf(Identifier identifier) {
        return names.nameOf(identifier);
    }

    private ResolvedExpression resolve(Expression expression, ExpressionScope scope) {
        return scope.stage().grouped(surroundings.budget().spend(() -> dispatch(expression, scope)));
    }

    private ResolvedExpression dispatch(Expression expression, ExpressionScope scope) {
        if (expression instanceof Literal literal) {
            String text = ExpressionPrinter.oneLine(literal);
            surroundings.budget().spendOnText(text.length());
            return new ResolvedExpression(LiteralConstants.of(literal), text, null);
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
        if (expression instanceof FunctionCall invocation) {
            return invocation.place().locating(() -> {
                Expression expanded = named(invocation.name()).orElse(null) instanceof LambdaExpression
                        ? invocation
                        : surroundings.context().userFunctions().expand(invocation);
                return expanded instanceof FunctionCall call ? invocation(call, scope) : dispatch(expanded, scope);
            });
        }
        if (expression instanceof WindowedCall windowed) {
            return windowed.place().locating(() -> windowed(windowed, scope));
        }
        if (expression instanceof Subquery subquery) {
            return subquery.place().locating(() -> subqueries.scalar(subquery, site(scope)));
        }
        throw expression
                .place()
                .error(
                        BAD_ARGUMENTS,
                        expression instanceof LambdaExpression
                                ? "A lambda can only be the first argument of a function such as arrayMap"
                                : "An asterisk cannot stand here");
    }

    private SubqueryPlanner.Site site(ExpressionScope scope) {
        return new SubqueryPlanner.Site(
                name -> names.column(name, scope).or(() -> surroundings.outer().find(name)), scope.isInLambda());
    }

    private ResolvedExpression invocation(FunctionCall invocation, ExpressionScope scope) {
        String name = invocation.name();
        if (name.equals("arrayJoin")) {
            RowExpandingCalls expansions = scope.stage().expansions();
            if (expansions == null) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "Function arrayJoin cannot stand here, where a row must give one value");
            }
            return expansions.add(arguments(invocation.arguments(), scope.atEarlierStage(scope.stage())));
        }
        if (name.equalsIgnoreCase("grouping")) {
            return grouping(name, scope)
                    .omittedKeys(arguments(
                            invocation.arguments(),
                            scope.atEarlierStage(scope.stage().beforeGrouping())));
        }
        Optional<Expression> rowNumber = AnalyzerFunctions.rowNumber(invocation, scope.stage());
        if (rowNumber.isPresent()) {
            return resolve(rowNumber.get(), scope);
        }
        Optional<Expression> ofShard = AnalyzerFunctions.ofShard(invocation, columns);
        if (ofShard.isPresent()) {
            return resolve(ofShard.get(), scope);
        }
        if (WindowCallCollector.needsWindow(name)) {
            throw new PenstockException(BAD_ARGUMENTS, "Function " + name + " needs a window. Add OVER");
        }
        return functions.aggregates().isAggregate(name) ? aggregate(invocation, scope) : call(invocation, scope);
    }

    private static GroupByCollector grouping(String function, ExpressionScope scope) {
        GroupByCollector grouping = scope.stage().grouping();
        if (grouping == null) {
            throw new PenstockException(
                    ILLEGAL_AGGREGATION,
                    "Aggregate function " + function
                            + " cannot be in WHERE, in GROUP BY or inside another aggregate. If an alias hides a column here, rename the alias");
        }
        return grouping;
    }

    private ResolvedExpression aggregate(FunctionCall invocation, ExpressionScope scope) {
        GroupByCollector grouping = grouping(invocation.name(), scope);
        ExpressionScope rows = scope.atEarlierStage(scope.stage().beforeGrouping());
        List<ResolvedExpression> parameters = arguments(invocation.parameters(), rows);
        String function = settings.aggregate(invocation.name());
        String name = function
                + parameters.stream()
                        .map(parameter -> "<" + parameter.identity() + ">")
                        .collect(joining());
        return grouping.addAggregate(
                name,
                aggregated(invocation, rows),
                operands -> functions.aggregates().call(function, ResolvedExpression.terms(parameters), operands));
    }

    private ResolvedExpression windowed(WindowedCall call, ExpressionScope scope) {
        WindowCallCollector windows = scope.stage().windows();
        if (windows == null) {
            throw new PenstockException(
                    ILLEGAL_AGGREGATION,
                    "A window function can only be in the SELECT list, in QUALIFY or in ORDER BY, and not inside an aggregate or another window function");
        }
        ExpressionScope rows = scope.atEarlierStage(scope.stage().beforeWindows());
        return windows.add(
                call,
                arguments(call.function().parameters(), rows),
                aggregated(call.function(), rows),
                expression -> resolve(expression, rows));
    }

    /** The arguments of an aggregate, of which {@code count(*)} has none. */
    private List<ResolvedExpression> aggregated(FunctionCall invocation, ExpressionScope scope) {
        return invocation.countsRows() ? List.of() : arguments(invocation.arguments(), scope);
    }

    private ResolvedExpression call(FunctionCall invocation, ExpressionScope scope) {
        String name = invocation.name();
        List<Expression> given = given(invocation);
        if (name.equals("exists") && given.size() == 1 && given.get(0) instanceof Subquery subquery) {
            return subqueries.exists(subquery, site(scope));
        }
        if (!invocation.parameters().isEmpty()
                && !BuiltInFunctions.TABLE.find(name).isEmpty()) {
            throw new PenstockException(FUNCTION_CANNOT_HAVE_PARAMETERS, "Function " + name + " takes no parameters");
        }
        if (named(name).orElse(null) instanceof LambdaExpression function) {
            List<ResolvedExpression> parts = arguments(given, scope);
            List<Term> values = parts.stream()
                    .map(ResolvedExpression::term)
                    .map(term -> term instanceof Constant ? term : new Argument(term.type(), term))
                    .toList();
            Term body = new UserLambda(function, scope, parts).apply(values);
            return ResolvedExpression.of(new Call("", body.type(), values, body), name, parts);
        }
        LambdaExpression arrow = given.isEmpty() ? null : lambda(given.get(0));
        Optional<Query> set = SET_FUNCTIONS.contains(name) && given.size() == 2 && arrow == null
                ? setQuery(given.get(1), scope)
                : Optional.empty();
        List<ResolvedExpression> parts = new ArrayList<>(
                arguments(given.subList(arrow == null ? 0 : 1, set.isPresent() ? 1 : given.size()), scope));
        List<Term> first = ResolvedExpression.terms(parts);
        set.ifPresent(query -> parts.add(subqueries.set(query, first, settings.matchesNulls(first), site(scope))));
        List<Term> terms = settings.arguments(name, ResolvedExpression.terms(parts));
        if (name.equals("getSubcolumn")) {
            return ResolvedExpression.of(AnalyzerFunctions.subcolumn(terms, surroundings.context()), name, parts);
        }
        if (arrow == null && AnalyzerFunctions.seesNames(name)) {
            List<Expression> written = expand(given, scope);
            ResultColumnNames naming = new ResultColumnNames(names::nameOf);
            return ResolvedExpression.of(
                    functions.call(name, AnalyzerFunctions.withNames(terms, written, naming)),
                    name + written.stream().map(naming::of).toList(),
                    parts);
        }
        if (!terms.stream().allMatch(Constant.class::isInstance)) {
            surroundings.budget().spendOnCall();
        }
        Term result = functions.call(
                SET_FUNCTIONS.contains(name) ? settings.membership(name, terms) : name,
                arrow == null ? null : new UserLambda(arrow, scope, parts),
                terms);
        if (name.equals("tuple") && settings.namesTuples()) {
            List<String> written = expand(given, scope).stream()
                    .map(new ResultColumnNames(names::nameOf)::of)
                    .toList();
            return ResolvedExpression.of(CallSettingsRewriter.named(result, written), name + written, parts);
        }
        ResolvedExpression resolved = ResolvedExpression.of(result, name, parts);
        if (name.equals("randConstant")) {
            return randomConstants.computeIfAbsent(resolved.identity(), unused -> resolved);
        }
        RowExpandingCalls expansions = scope.stage().expansions();
        return expansions != null && isRandomValue(name, result, terms, scope)
                ? expansions.addRandomValue(resolved)
                : resolved;
    }

    /**
     * Whether the call is a random value, such as rand(), that is computed once for each row. In a lambda, a non-
     * constant argument asks for a new value for each element instead.
     */
    private static boolean isRandomValue(String function, Term result, List<Term> arguments, ExpressionScope scope) {
        TermTraits given = TermTraits.of(arguments, false);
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
    private @Nullable LambdaExpression lambda(Expression argument) {
        return (argument instanceof Identifier name ? named(name.dotted()).orElse(name) : argument)
                        instanceof LambdaExpression arrow
                ? arrow
                : null;
    }

    /** The name of a dictionary or a Join table may stand without quotes, and the list after IN may be empty. */
    private List<Expression> given(FunctionCall invocation) {
        List<Expression> given = new ArrayList<>(invocation.arguments());
        if (SET_FUNCTIONS.contains(invocation.name())
                && given.size() == 2
                && given.get(1) instanceof FunctionCall list
                && list.name().equals("tuple")
                && list.arguments().isEmpty()) {
            given.set(1, FunctionCall.of("array", list.place()));
        }
        if ((invocation.name().startsWith("dict") || invocation.name().startsWith("joinGet"))
                && !given.isEmpty()
                && given.get(0) instanceof Identifier name
                && named(name.dotted()).isEmpty()) {
            given.set(0, new Literal(Bytes.of(name.dotted()), name.place()));
        }
        return given;
    }

    /** The right side of IN is a query if it is one, or if it is a name that can only be a table's. */
    private Optional<Query> setQuery(Expression expression, ExpressionScope scope) {
        // ClickHouse gives the table an alias in the queries that it sends to other servers.
        Expression named = expression instanceof Expression.Aliased aliased ? aliased.expression() : expression;
        if (!(named instanceof Identifier name)) {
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

    private List<Expression> expand(List<Expression> expressions, ExpressionScope scope) {
        AsteriskExpander asterisks = new AsteriskExpander(
                columns, expression -> resolve(expression, scope).term().type());
        List<Expression> expanded = new ArrayList<>();
        for (Expression expression : expressions) {
            expanded.addAll(asterisks.expand(expression));
        }
        return expanded;
    }

    private List<ResolvedExpression> arguments(List<Expression> expressions, ExpressionScope scope) {
        List<ResolvedExpression> arguments = new ArrayList<>();
        for (Expression expression : expand(expressions, scope)) {
            arguments.add(resolve(expression, scope));
        }
        return arguments;
    }

    /** Adds its body to the parts of the call, so that the body counts for the call's identity. */
    private final class UserLambda implements LambdaArgument {
        private final LambdaExpression arrow;
        private final ExpressionScope scope;
        private final List<ResolvedExpression> parts;

        UserLambda(LambdaExpression arrow, ExpressionScope scope, List<ResolvedExpression> parts) {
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
            Map<String, ResolvedExpression> parameters = new HashMap<>(scope.parameters());
            for (int i = 0; i < values.size(); i++) {
                parameters.put(
                        arrow.parameters().get(i),
                        new ResolvedExpression(
                                values.get(i), "$" + scope.parameters().size() + "." + i, null));
            }
            ResolvedExpression body = surroundings
                    .budget()
                    .spendOnLambda(() -> resolve(
                            arrow.body(), new ExpressionScope(scope.stage(), parameters, scope.expanding(), true)));
            parts.add(body);
            return body.term();
        }
    }
}
