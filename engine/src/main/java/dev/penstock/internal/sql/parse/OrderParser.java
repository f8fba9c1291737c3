package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Query.OrderBy;
import dev.penstock.internal.sql.syntax.Query.Ordering;
import dev.penstock.internal.sql.syntax.Query.WithFill;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Window;
import dev.penstock.internal.sql.syntax.Window.Bound;
import dev.penstock.internal.sql.syntax.Window.Direction;
import dev.penstock.internal.sql.syntax.Window.Frame;
import dev.penstock.spi.SqlQuoting;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads ORDER BY, including WITH FILL, and window definitions. */
final class OrderParser {
    private final TokenStream tokens;
    private final ExpressionParser expressions;

    OrderParser(TokenStream tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    OrderBy orderBy() {
        List<Ordering> keys = orderings(true);
        if (keys.stream().allMatch(key -> key.fill() == null) || !tokens.accept("INTERPOLATE")) {
            return new OrderBy(keys, null);
        }
        return new OrderBy(keys, tokens.optionalList(this::interpolation));
    }

    private List<Ordering> orderings(boolean mayFill) {
        return tokens.accept("ORDER BY") ? tokens.commaSeparated(() -> ordering(mayFill)) : List.of();
    }

    private Ordering ordering(boolean mayFill) {
        Expression expression = expressions.key();
        boolean descending = !tokens.acceptAny("ASC", "ASCENDING") && tokens.acceptAny("DESC", "DESCENDING");
        boolean nullsFirst = !tokens.accept("NULLS LAST") && tokens.accept("NULLS FIRST");
        WithFill fill = mayFill && tokens.accept("WITH FILL")
                ? new WithFill(
                        expressions.optionalAfter("FROM"),
                        expressions.optionalAfter("TO"),
                        expressions.optionalAfter("STEP"))
                : null;
        tokens.refuse("COLLATE", "STALENESS");
        return new Ordering(expression, descending, nullsFirst, fill);
    }

    private Aliased interpolation() {
        SourcePosition place = tokens.place();
        String column = tokens.name();
        return new Aliased(
                Objects.requireNonNullElse(expressions.optionalAfter("AS"), new Identifier(List.of(column), place)),
                column,
                place);
    }

    /** The WINDOW clause, if one is next. */
    Map<String, Window> namedWindows() {
        Map<String, Window> windows = new LinkedHashMap<>();
        for (String before = "WINDOW"; tokens.accept(before); before = ",") {
            SourcePosition place = tokens.place();
            String name = tokens.name();
            tokens.expect("AS");
            if (windows.put(name, window()) != null) {
                throw place.error(BAD_ARGUMENTS, "Window " + SqlQuoting.name(name) + " is defined twice");
            }
        }
        return Collections.unmodifiableMap(windows);
    }

    Window window() {
        if (!tokens.accept("(")) {
            return new Window(tokens.name(), List.of(), List.of(), null);
        }
        String base = Stream.of(")", "PARTITION BY", "ORDER BY", "ROWS", "RANGE", "GROUPS")
                        .anyMatch(tokens::at)
                ? null
                : tokens.name();
        List<Expression> partitionBy =
                tokens.accept("PARTITION BY") ? tokens.commaSeparated(expressions::aliased) : List.of();
        List<Ordering> orderBy = orderings(false);
        Frame frame = tokens.at("ROWS") || tokens.at("RANGE") ? frame() : null;
        tokens.refuse("GROUPS", "EXCLUDE");
        tokens.expect(")");
        return new Window(base, partitionBy, orderBy, frame);
    }

    private Frame frame() {
        boolean countsRows = tokens.next().is("ROWS");
        if (!tokens.accept("BETWEEN")) {
            return new Frame(countsRows, bound(), Bound.CURRENT_ROW);
        }
        Bound start = bound();
        tokens.expect("AND");
        return new Frame(countsRows, start, bound());
    }

    private Bound bound() {
        if (tokens.accept("CURRENT ROW")) {
            return Bound.CURRENT_ROW;
        }
        Expression offset = tokens.accept("UNBOUNDED") ? null : expressions.expression();
        if (tokens.accept("PRECEDING")) {
            return new Bound(Direction.PRECEDING, offset);
        }
        tokens.expect("FOLLOWING");
        return new Bound(Direction.FOLLOWING, offset);
    }
}
