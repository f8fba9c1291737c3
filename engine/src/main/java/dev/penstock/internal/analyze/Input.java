package dev.penstock.internal.analyze;

import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.syntax.Expression;
import java.util.List;
import java.util.OptionalLong;

/** One use of something that has rows. It reads only the columns that are asked for, so its relation is taken last. */
public interface Input extends Row {
    Relation relation();

    /** Present where the number of rows is known without reading them. */
    default OptionalLong rowCount() {
        return OptionalLong.empty();
    }

    /** The expressions of the row whose restrictions can spare reading some rows. */
    default List<Expression> prunableKeys() {
        return List.of();
    }

    /** Allows the relation to lack rows that break a restriction, since the query will reject them. */
    default void prune(List<Restriction> restrictions) {}
}
