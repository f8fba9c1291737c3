package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.CYCLIC_ALIASES;
import static dev.penstock.spi.ErrorCode.UNKNOWN_IDENTIFIER;
import static dev.penstock.spi.ErrorCode.UNKNOWN_QUERY_PARAMETER;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.analyze.step.ResolvedExpression;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Finds what a name in one SELECT means: a lambda's parameter, an alias, a column, or one of an outer query.
 *
 * @param expressions resolves what an alias stands for
 */
record NameResolver(
        OuterScope surroundings,
        FromColumns columns,
        Aliases aliases,
        BiFunction<Expression, ExpressionScope, ResolvedExpression> expressions) {
    private static final Set<String> BARE_FUNCTIONS = Set.of(
            "current_date", "current_timestamp", "localtimestamp", "current_user", "current_database", "today", "now");

    ResolvedExpression parameter(Expression.Placeholder placeholder) {
        String name = SqlQuoting.name(placeholder.name());
        Term given = surroundings.parameters().get(placeholder.name());
        if (given == null) {
            throw new PenstockException(
                    UNKNOWN_QUERY_PARAMETER,
                    "The view needs its parameter %s. Read it as view(%s = value)".formatted(name, name));
        }
        // A number goes through its text, so that one that does not fit is refused rather than cut.
        boolean isNumber = given.type().bare().isNumber()
                && given.type().bare() != SimpleType.BOOL
                && placeholder.type().bare().isInteger();
        Term spelled = isNumber ? surroundings.functions().call("toString", List.of(given)) : given;
        Object value = surroundings.context().evaluate(Casts.to(placeholder.type(), spelled));
        return new ResolvedExpression(
                new Constant(placeholder.type(), value), ExpressionPrinter.oneLine(placeholder), null);
    }

    /** How an identifier shows in the name of a result column. */
    String nameOf(Identifier identifier) {
        if (aliases.find(identifier.dotted()).isPresent()) {
            return identifier.dotted();
        }
        return columns.find(identifier)
                .map(match -> Stream.concat(
                                Stream.of(columns.display(
                                        match, aliases.hides(match.column().name()))),
                                match.rest().stream())
                        .collect(joining(".")))
                .orElseGet(identifier::dotted);
    }

    ResolvedExpression identifier(Identifier identifier, ExpressionScope scope) {
        List<String> parts = identifier.parts();
        List<String> rest = parts.subList(1, parts.size());
        ResolvedExpression parameter = scope.parameters().get(parts.get(0));
        if (parameter != null) {
            return subcolumn(parameter, rest, identifier);
        }
        Optional<ResolvedExpression> preferred =
                surroundings.context().settings().get(QuerySettings.PREFER_COLUMN_TO_ALIAS)
                        ? column(identifier, scope)
                        : Optional.empty();
        return preferred
                .or(() -> alias(identifier.dotted(), scope))
                .or(() -> column(identifier, scope))
                .or(() -> alias(parts.get(0), scope)
                        .or(() -> inherited(parts.get(0), scope))
                        .map(whole -> subcolumn(whole, rest, identifier)))
                .or(() -> surroundings.outer().find(identifier))
                .or(() -> bareCall(identifier, scope))
                .orElseThrow(() -> unknown(identifier, scope));
    }

    /** SQL calls a few functions without parentheses. */
    private Optional<ResolvedExpression> bareCall(Identifier identifier, ExpressionScope scope) {
        return Optional.of(identifier.dotted().toLowerCase(Locale.ROOT))
                .filter(BARE_FUNCTIONS::contains)
                .map(name -> expressions.apply(FunctionCall.of(name, identifier.place()), scope));
    }

    Optional<ResolvedExpression> column(Identifier identifier, ExpressionScope scope) {
        return columns.find(identifier)
                .map(match -> subcolumn(
                        scope.stage().grouped(match.column().resolve(identifier.place())), match.rest(), identifier));
    }

    private Optional<ResolvedExpression> alias(String name, ExpressionScope scope) {
        return aliases.find(name)
                .filter(alias -> !scope.expanding().contains(name))
                .map(alias -> expressions.apply(alias.expression(), scope.expanding(name, alias.isInLambda())));
    }

    private Optional<ResolvedExpression> inherited(String name, ExpressionScope scope) {
        return Optional.ofNullable(surroundings.expressions().get(name))
                .filter(expression -> !scope.expanding().contains(name))
                .map(expression -> expressions.apply(expression, scope.expanding(name, false)));
    }

    private static ResolvedExpression subcolumn(ResolvedExpression whole, List<String> names, Identifier identifier) {
        ResolvedExpression result = whole;
        for (List<String> rest = names; !rest.isEmpty(); ) {
            Type type = result.term().type();
            List<String> taken = rest.subList(0, Subcolumns.namesTaken(type, rest));
            rest = rest.subList(taken.size(), rest.size());
            String name = String.join(".", taken);
            Term part = Subcolumns.find(result.term(), taken)
                    .orElseThrow(() -> identifier
                            .place()
                            .error(
                                    UNKNOWN_IDENTIFIER,
                                    "A value of type " + type + " has no part called " + SqlQuoting.name(name)
                                            + Suggestions.hint(
                                                    name,
                                                    type.bare() instanceof TupleType tuple
                                                            ? tuple.names()
                                                            : List.of("keys", "values", "size0"))));
            result = ResolvedExpression.of(part, "." + SqlQuoting.name(name), List.of(result));
        }
        return result;
    }

    private PenstockException unknown(Identifier identifier, ExpressionScope scope) {
        String name = ExpressionPrinter.oneLine(identifier);
        if (scope.expanding().size() > 1 && scope.expanding().contains(identifier.dotted())) {
            return identifier.place().error(CYCLIC_ALIASES, "Alias " + name + " is defined by itself");
        }
        List<String> known = Stream.concat(
                        columns.names().stream(),
                        aliases.names().stream()
                                .filter(alias -> !scope.expanding().contains(alias)))
                .toList();
        SourcePosition place = identifier.place();
        String hint = Suggestions.hint(identifier.dotted(), known);
        if (hint.isEmpty() && place.text().length() > 0 && place.text().array()[place.offset()] == '"') {
            hint = ". Double quotes make a name. A string takes single quotes";
        }
        return place.error(UNKNOWN_IDENTIFIER, "Unknown identifier " + name + hint);
    }
}
