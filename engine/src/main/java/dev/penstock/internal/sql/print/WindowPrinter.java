package dev.penstock.internal.sql.print;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Query.Ordering;
import dev.penstock.internal.sql.syntax.Query.WithFill;
import dev.penstock.internal.sql.syntax.Window;
import dev.penstock.spi.SqlQuoting;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes windows and orderings, both in statements and in the names of columns. */
record WindowPrinter(Function<Expression, String> expressions) {
    String over(Window window) {
        return " OVER " + (window.isOnlyName() ? SqlQuoting.name(requireNonNull(window.base())) : definition(window));
    }

    String definition(Window window) {
        StringJoiner parts = new StringJoiner(" ", "(", ")");
        if (window.base() != null) {
            parts.add(SqlQuoting.name(window.base()));
        }
        if (!window.partitionBy().isEmpty()) {
            parts.add(window.partitionBy().stream().map(expressions).collect(joining(", ", "PARTITION BY ", "")));
        }
        if (!window.orderBy().isEmpty()) {
            parts.add(window.orderBy().stream().map(this::ordering).collect(joining(", ", "ORDER BY ", "")));
        }
        Window.Frame frame = window.frame();
        if (frame != null) {
            parts.add((frame.countsRows() ? "ROWS" : "RANGE") + " BETWEEN "
                    + frame.start().spell(expressions) + " AND " + frame.end().spell(expressions));
        }
        return parts.toString();
    }

    String ordering(Ordering ordering) {
        WithFill fill = ordering.fill();
        return key(ordering.expression())
                + (ordering.descending() ? " DESC" : " ASC")
                + (ordering.nullsFirst() ? " NULLS FIRST" : "")
                + (fill == null
                        ? ""
                        : " WITH FILL" + part("FROM", fill.from()) + part("TO", fill.to()) + part("STEP", fill.step()));
    }

    /** A key of ORDER BY or GROUP BY. */
    String key(Expression expression) {
        return expression instanceof Asterisk asterisk && asterisk.isPlain() ? "ALL" : expressions.apply(expression);
    }

    private String part(String keyword, @Nullable Expression expression) {
        return expression == null ? "" : " " + keyword + " " + expressions.apply(expression);
    }
}
