package dev.penstock.internal.analyze;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.CYCLIC_ALIASES;
import static dev.penstock.internal.error.ErrorCode.FUNCTION_CANNOT_HAVE_PARAMETERS;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.penstock.internal.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.internal.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.penstock.internal.error.ErrorCode.UNKNOWN_IDENTIFIER;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import dev.penstock.internal.function.Functions;
import dev.penstock.internal.function.LambdaArgument;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.function.library.Library;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.print.ExpressionPrinter;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Aliased;
import dev.penstock.internal.syntax.Expression.Arrow;
import dev.penstock.internal.syntax.Expression.Asterisk;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.Expression.Subquery;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.syntax.Source.NamedSource;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.type.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the expressions of one SELECT into terms. */
final class Resolver {
    /**
     * Where an expression stands.
     *
     * @param grouping present in the clauses that come after grouping, where aggregates are allowed
     * @param expanding the aliases that it is inside of, whose names mean the columns there
     */
    private record Scope(@Nullable Grouping grouping, Map<String, Resolved> parameters, Set<String> expanding) {
        Scope expanding(String alias, boolean seesParameters) {
            Set<String> more = new HashSet<>(expanding);
            more.add(alias);
            return new Scope(grouping, seesParameters ? parameters : Map.of(), more);
        }
    }

    private final Surroundings surroundings;
    private final Functions functions;
    private final Columns columns;
    private final Aliases aliases;
    private final Subqueries subqueries;
    private final Set<String> expandingColumns;

    Resolver(Surroundings surroundings, Columns columns, Aliases aliases) {
        this(surroundings, columns, aliases, Set.of());
    }

    private Resolver(Surroundings surroundings, Columns columns, Aliases aliases, Set<String> expandingColumns) {
        this.surroundings = surroundings;
        this.functions = surroundings.functions();
        this.columns = columns;
        this.aliases = aliases;
        this.subqueries = new Subqueries(surroundings.within(columns));
        this.expandingColumns = expandingColumns;
    }

    Resolved resolve(Expression expression, @Nullable Grouping grouping) {
        return resolve(expression, new Scope(grouping, Map.of(), Set.of()));
    }

    /** A column that {@code *} stands for, which no alias hides. */
    Resolved resolve(ColumnDeclaration column, Place place, @Nullable Grouping grouping) {
        return grouped(column(column, place, grouping), grouping);
    }

    /** How an identifier shows in the name of a result column: without its table. */
    String nameOf(Identifier identifier) {
        return columns.find(identifier.parts())
                .map(match -> Stream.concat(Stream.of(match.column().name()), match.rest().stream())
                        .collect(joining(".")))
                .orElseGet(identifier::dotted);
    }

    private Resolved resolve(Expression expression, Scope scope) {
        return grouped(surroundings.budget().spend(() -> dispatch(expression, scope)), scope.grouping());
    }

    private static Resolved grouped(Resolved resolved, @Nullable Grouping grouping) {
        return grouping == null ? resolved : grouping.substitute(resolved);
    }

    private Resolved dispatch(Expression expression, Scope scope) {
        if (expression instanceof Literal literal) {
            return new Resolved(Constants.of(literal), ExpressionPrinter.oneLine(literal), null);
        }
        if (expression instanceof Identifier identifier) {
            return identifier(identifier, scope);
        }
        if (expression instanceof Aliased aliased) {
            return resolve(aliased.expression(), scope.expanding(aliased.alias(), true));
        }
        if (expression instanceof Invocation invocation) {
            return functions.aggregates().isAggregate(invocation.name())
                    ? aggregate(invocation, scope)
                    : call(invocation, scope);
        }
        if (expression instanceof Subquery subquery) {
            return subqueries.scalar(subquery);
        }
        throw expression
                .place()
                .error(
                        BAD_ARGUMENTS,
                        expression instanceof Arrow
                                ? "A lambda can only be the first argument of a function such as arrayMap"
                                : "An asterisk cannot stand here");
    }

    private Resolved identifier(Identifier identifier, Scope scope) {
        List<String> parts = identifier.parts();
        Resolved parameter = scope.parameters().get(parts.get(0));
        if (parameter != null) {
            return elements(parameter, parts.subList(1, parts.size()), identifier);
        }
        return alias(identifier.dotted(), scope)
                .or(() -> columns.find(parts)
                        .map(match -> elements(
                                resolve(match.column(), identifier.place(), scope.grouping()),
                                match.rest(),
                                identifier)))
                .or(() -> alias(parts.get(0), scope)
                        .or(() -> inherited(parts.get(0), scope))
                        .map(tuple -> elements(tuple, parts.subList(1, parts.size()), identifier)))
                .orElseThrow(() -> unknown(identifier, scope));
    }

    private Optional<Resolved> alias(String name, Scope scope) {
        return aliases.find(name)
                .filter(alias -> !scope.expanding().contains(name))
                .map(alias -> resolve(alias.expression(), scope.expanding(name, alias.isInLambda())));
    }

    private Optional<Resolved> inherited(String name, Scope scope) {
        return Optional.ofNullable(surroundings.expressions().get(name))
                .filter(expression -> !scope.expanding().contains(name))
                .map(expression -> resolve(expression, scope.expanding(name, false)));
    }

    private Resolved column(ColumnDeclaration column, Place place, @Nullable Grouping grouping) {
        Identifier name = new Identifier(List.of(column.name()), place);
        if (column.isStored()) {
            Variable variable = columns.variable(column);
            return new Resolved(variable, "#" + variable.id(), name);
        }
        Set<String> expanding = new HashSet<>(expandingColumns);
        if (!expanding.add(column.name())) {
            throw place.error(CYCLIC_ALIASES, "Column " + Quoting.name(column.name()) + " is defined by itself");
        }
        Expression expression = requireNonNull(column.computed()).expression();
        Resolved value = new Resolver(surroundings, columns, new Aliases(Stream.of(expression)), expanding)
                .resolve(expression, grouping);
        Term converted = Casts.to(column.field().type(), value.term());
        return new Resolved(
                converted, "#" + Quoting.backquoted(column.name()), value.ungrouped() == null ? null : name);
    }

    private Resolved elements(Resolved tuple, List<String> names, Identifier identifier) {
        Resolved result = tuple;
        for (String name : names) {
            List<Resolved> arguments = List.of(result, new Resolved(Constant.of(name), Quoting.string(name), null));
            result = Resolved.of(
                    placed(identifier, () -> functions.call("tupleElement", Resolved.terms(arguments))),
                    "tupleElement",
                    arguments);
        }
        return result;
    }

    private PenstockException unknown(Identifier identifier, Scope scope) {
        String name = ExpressionPrinter.oneLine(identifier);
        if (scope.expanding().size() > 1 && scope.expanding().contains(identifier.dotted())) {
            return identifier.place().error(CYCLIC_ALIASES, "Alias " + name + " is defined by itself");
        }
        if (surroundings.outerColumns().stream()
                .anyMatch(outer -> outer.find(identifier.parts()).isPresent())) {
            return identifier
                    .place()
                    .error(
                            NOT_IMPLEMENTED,
                            "A correlated subquery is not supported, and " + name + " is a column of the outer query");
        }
        List<String> known = Stream.concat(
                        columns.names().stream(),
                        aliases.names().stream()
                                .filter(alias -> !scope.expanding().contains(alias)))
                .toList();
        return identifier
                .place()
                .error(UNKNOWN_IDENTIFIER, "Unknown identifier " + name + Suggestions.hint(identifier.dotted(), known));
    }

    private Resolved aggregate(Invocation invocation, Scope scope) {
        Grouping grouping = scope.grouping();
        if (grouping == null) {
            throw invocation
                    .place()
                    .error(
                            ILLEGAL_AGGREGATION,
                            "Aggregate function " + invocation.name()
                                    + " cannot be in WHERE, in GROUP BY or inside another aggregate. If an alias hides a column here, rename the alias");
        }
        Scope rows = new Scope(null, Map.of(), scope.expanding());
        List<Resolved> parameters = arguments(invocation.parameters(), rows);
        boolean countsRows = invocation.name().equalsIgnoreCase("count")
                && invocation.arguments().stream().allMatch(Asterisk.class::isInstance);
        String name = invocation.name()
                + parameters.stream()
                        .map(parameter -> "<" + parameter.identity() + ">")
                        .collect(joining());
        return grouping.addAggregate(
                name,
                countsRows ? List.of() : arguments(invocation.arguments(), rows),
                operands -> placed(
                        invocation,
                        () -> functions.aggregates().call(invocation.name(), Resolved.terms(parameters), operands)));
    }

    private Resolved call(Invocation invocation, Scope scope) {
        String name = invocation.name();
        List<Expression> given = invocation.arguments();
        if (name.equals("exists") && given.size() == 1 && given.get(0) instanceof Subquery subquery) {
            return subqueries.exists(subquery);
        }
        if (!invocation.parameters().isEmpty() && !Library.TABLE.find(name).isEmpty()) {
            throw invocation
                    .place()
                    .error(FUNCTION_CANNOT_HAVE_PARAMETERS, "Function " + name + " takes no parameters");
        }
        Arrow arrow = !given.isEmpty() && given.get(0) instanceof Arrow first ? first : null;
        Optional<Query> set = (name.equals("in") || name.equals("notIn")) && given.size() == 2
                ? setQuery(given.get(1))
                : Optional.empty();
        List<Resolved> parts = new ArrayList<>(
                arguments(given.subList(arrow == null ? 0 : 1, set.isPresent() ? 1 : given.size()), scope));
        set.ifPresent(query -> parts.add(subqueries.set(query)));
        List<Term> terms = Resolved.terms(parts);
        LambdaArgument lambda = arrow == null ? null : new UserLambda(arrow, scope, parts);
        return Resolved.of(placed(invocation, () -> functions.call(name, lambda, terms)), name, parts);
    }

    /** The right side of IN is a query if it is one, or if it is a name that can only be a table's. */
    private Optional<Query> setQuery(Expression expression) {
        if (expression instanceof Identifier name
                && name.parts().size() <= 2
                && aliases.find(name.dotted()).isEmpty()
                && columns.find(name.parts()).isEmpty()
                && !surroundings.expressions().containsKey(name.dotted())) {
            TableName table = new TableName(
                    name.parts().size() == 2 ? name.parts().get(0) : null,
                    name.parts().get(name.parts().size() - 1));
            return Optional.of(Select.allFrom(new NamedSource(table, null, false, name.place())));
        }
        return expression instanceof Subquery subquery ? Optional.of(subquery.query()) : Optional.empty();
    }

    private List<Resolved> arguments(List<Expression> expressions, Scope scope) {
        List<Resolved> arguments = new ArrayList<>();
        for (Expression expression : expressions) {
            if (expression instanceof Asterisk asterisk) {
                columns.expand(asterisk)
                        .forEach(column -> arguments.add(resolve(column, asterisk.place(), scope.grouping())));
            } else {
                arguments.add(resolve(expression, scope));
            }
        }
        return arguments;
    }

    /** Functions know nothing of the text, so their errors get their place here. */
    private static Term placed(Expression expression, Supplier<Term> binder) {
        try {
            return binder.get();
        } catch (PenstockException e) {
            throw expression.place().locate(e);
        }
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
            Resolved body = resolve(arrow.body(), new Scope(scope.grouping(), parameters, scope.expanding()));
            parts.add(body);
            return body.term();
        }
    }
}
