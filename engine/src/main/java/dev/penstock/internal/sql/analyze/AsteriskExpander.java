package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_COMPILE_REGEXP;
import static dev.penstock.spi.ErrorCode.UNKNOWN_IDENTIFIER;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.print.ResultColumnNames;
import dev.penstock.internal.sql.syntax.ColumnModifier;
import dev.penstock.internal.sql.syntax.ColumnModifier.Apply;
import dev.penstock.internal.sql.syntax.ColumnModifier.ColumnsOrExcept;
import dev.penstock.internal.sql.syntax.ColumnModifier.Replace;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.Expression.WindowedCall;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Expands the expressions that stand for several columns: asterisks, COLUMNS and untuple. */
record AsteriskExpander(FromColumns columns, Function<Expression, Type> types) {
    /** A column, and its expression after the modifiers so far. */
    private record Entry(String column, Expression expression) {}

    /** Any other expression stands for itself. */
    List<Expression> expand(Expression expression) {
        if (expression instanceof Asterisk asterisk) {
            List<Entry> entries = entries(asterisk);
            for (ColumnModifier modifier : asterisk.modifiers()) {
                entries = modified(entries, modifier, !asterisk.qualifier().isEmpty());
            }
            return entries.stream().map(Entry::expression).toList();
        }
        if ((expression instanceof Aliased aliased ? aliased.expression() : expression) instanceof FunctionCall call
                && call.name().equals("untuple")) {
            return untupled(call, expression instanceof Aliased aliased ? aliased.alias() : null);
        }
        return List.of(expression);
    }

    /** What an asterisk stands for, with columns under their own names. */
    private List<Expression> named(Asterisk asterisk) {
        return expand(asterisk).stream()
                .map(each -> each instanceof Identifier name
                        ? columns.find(name)
                                .<Expression>map(
                                        match -> Identifier.of(match.column().name()))
                                .orElse(each)
                        : each)
                .toList();
    }

    private List<Entry> entries(Asterisk asterisk) {
        SourcePosition place = asterisk.place();
        Optional<List<SourceColumn>> listed = columns.listed(asterisk.qualifier());
        if (listed.isPresent()) {
            return listed.get().stream()
                    .map(column -> new Entry(column.name(), columns.reference(column, place)))
                    .toList();
        }
        Identifier name = new Identifier(asterisk.qualifier(), place);
        if (!(types.apply(name).bare() instanceof TupleType tuple)) {
            throw place.error(UNKNOWN_IDENTIFIER, "No table and no tuple is called " + name.dotted());
        }
        return tuple.elementNames().stream()
                .map(element -> new Entry(
                        element,
                        new Identifier(
                                Stream.concat(name.parts().stream(), Stream.of(element))
                                        .toList(),
                                place)))
                .toList();
    }

    private List<Expression> untupled(FunctionCall call, @Nullable String alias) {
        SourcePosition place = call.place();
        if (call.arguments().size() != 1
                || !(types.apply(call.arguments().get(0)).bare() instanceof TupleType tuple)) {
            throw place.error(BAD_ARGUMENTS, "Function untuple takes one Tuple");
        }
        Expression value = call.arguments().get(0);
        List<String> names = tuple.elementNames();
        return IntStream.range(0, names.size())
                .<Expression>mapToObj(i -> new Aliased(
                        FunctionCall.of("tupleElement", place, value, new Literal(BigInteger.valueOf(i + 1L), place)),
                        alias == null
                                ? "tupleElement(" + new ResultColumnNames(Identifier::dotted, this::named).of(value)
                                        + ", " + SqlQuoting.string(names.get(i)) + ")"
                                : alias + "." + names.get(i),
                        place))
                .toList();
    }

    private List<Entry> modified(List<Entry> entries, ColumnModifier modifier, boolean isQualified) {
        if (modifier instanceof ColumnsOrExcept choosing) {
            return chosen(entries, choosing, isQualified);
        }
        if (modifier instanceof Replace replacing) {
            Map<String, Expression> originals = new HashMap<>();
            entries.forEach(entry -> originals.putIfAbsent(entry.column(), entry.expression()));
            Map<String, Aliased> replacements = new HashMap<>();
            replacing.replacements().forEach(each -> replacements.put(each.alias(), each));
            originals.keySet().retainAll(replacements.keySet());
            return entries.stream()
                    .map(entry -> replacements.containsKey(entry.column())
                            ? new Entry(entry.column(), substituted(replacements.get(entry.column()), originals))
                            : entry)
                    .toList();
        }
        return entries.stream()
                .map(entry -> new Entry(entry.column(), applied(((Apply) modifier).function(), entry.expression())))
                .toList();
    }

    /** After a qualifier, a name means that table's column or that tuple's element before anything else. */
    private static List<Entry> chosen(List<Entry> entries, ColumnsOrExcept choosing, boolean isQualified) {
        List<Expression> choices = choosing.choices();
        if (!choosing.excludes() && choices.stream().allMatch(Identifier.class::isInstance)) {
            return choices.stream()
                    .map(name -> new Entry(((Identifier) name).dotted(), name))
                    .map(named -> entries.stream()
                            .filter(entry -> isQualified && entry.column().equals(named.column()))
                            .findFirst()
                            .orElse(named))
                    .toList();
        }
        List<Predicate<String>> tests =
                choices.stream().map(AsteriskExpander::test).toList();
        return entries.stream()
                .filter(entry -> tests.stream().anyMatch(test -> test.test(entry.column())) != choosing.excludes())
                .toList();
    }

    private static Predicate<String> test(Expression choice) {
        if (choice instanceof Identifier name) {
            return name.dotted()::equals;
        }
        try {
            Pattern pattern = Pattern.compile(String.valueOf(((Literal) choice).value()));
            return name -> pattern.matcher(name).find();
        } catch (PatternSyntaxException e) {
            throw choice.place()
                    .error(CANNOT_COMPILE_REGEXP, "This is not a regular expression: " + e.getDescription());
        }
    }

    private static Expression applied(Expression function, Expression column) {
        if (function instanceof Identifier name) {
            return FunctionCall.of(name.dotted(), function.place(), column);
        }
        if (function instanceof FunctionCall call && call.parameters().isEmpty()) {
            return new FunctionCall(call.name(), call.arguments(), List.of(column), call.place());
        }
        if (function instanceof LambdaExpression arrow && arrow.parameters().size() == 1) {
            return substituted(arrow.body(), Map.of(arrow.parameters().get(0), column));
        }
        throw function.place().error(BAD_ARGUMENTS, "APPLY takes the name of a function, or a lambda of one parameter");
    }

    private static Expression substituted(Expression expression, Map<String, Expression> values) {
        if (expression instanceof Identifier name) {
            return values.getOrDefault(name.dotted(), name);
        }
        if (expression instanceof Aliased aliased) {
            return new Aliased(substituted(aliased.expression(), values), aliased.alias(), aliased.place());
        }
        if (expression instanceof LambdaExpression arrow) {
            Map<String, Expression> visible = new HashMap<>(values);
            arrow.parameters().forEach(visible::remove);
            return new LambdaExpression(arrow.parameters(), substituted(arrow.body(), visible), arrow.place());
        }
        if (expression instanceof WindowedCall call) {
            return new WindowedCall((FunctionCall) substituted(call.function(), values), call.window(), call.place());
        }
        return expression instanceof FunctionCall call
                ? new FunctionCall(
                        call.name(),
                        call.parameters(),
                        call.arguments().stream()
                                .map(each -> substituted(each, values))
                                .toList(),
                        call.place())
                : expression;
    }
}
