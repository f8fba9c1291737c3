package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.CYCLIC_ALIASES;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.analyze.step.ResolvedExpression;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A column that a FROM clause provides. It is read only if its term is asked for. */
final class SourceColumn {
    private static final AtomicLong IDS = new AtomicLong();

    private final String name;
    private final String identity;
    private final Supplier<Term> source;
    private @Nullable Term term;
    private boolean isComputing;

    SourceColumn(String name, Supplier<Term> source) {
        this(name, "#" + IDS.incrementAndGet(), source);
    }

    private SourceColumn(String name, String identity, Supplier<Term> source) {
        this.name = name;
        this.identity = identity;
        this.source = source;
    }

    String name() {
        return name;
    }

    Term term() {
        if (term == null) {
            if (isComputing) {
                throw new PenstockException(
                        CYCLIC_ALIASES, "Column " + SqlQuoting.name(name) + " is defined by itself");
            }
            isComputing = true;
            term = source.get();
        }
        return term;
    }

    ResolvedExpression resolve(SourcePosition place) {
        return new ResolvedExpression(term(), identity, new Identifier(List.of(name), place));
    }

    /** The same values in another term. GROUP BY still recognizes it as this column. */
    SourceColumn withSameValues(UnaryOperator<Term> holder) {
        return new SourceColumn(name, identity, () -> holder.apply(term()));
    }

    /** A column with the same name and different values. */
    SourceColumn withOtherValues(UnaryOperator<Term> change) {
        return new SourceColumn(name, () -> change.apply(term()));
    }
}
