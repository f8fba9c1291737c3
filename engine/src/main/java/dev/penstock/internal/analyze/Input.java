package dev.penstock.internal.analyze;

import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.syntax.Expression;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** One use of something that has rows. It reads only the columns that are asked for, so its relation is taken last. */
public interface Input extends Row {
    Relation relation();

    /** Present where the number of rows is known without reading them. */
    default OptionalLong rowCount() {
        return OptionalLong.empty();
    }

    /** Filters the stored rows before FINAL collapses them, and says whether this is such an input. */
    default boolean filterStored(Supplier<Term> condition) {
        return false;
    }

    /** The expressions of the row whose restrictions can spare reading some rows. */
    default List<Expression> prunableKeys() {
        return List.of();
    }

    /** Allows the relation to lack rows that break a restriction, since the query will reject them. */
    default void prune(List<Restriction> restrictions) {}
}
