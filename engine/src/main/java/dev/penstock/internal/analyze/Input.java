package dev.penstock.internal.analyze;

import dev.penstock.internal.plan.Relation;
import java.util.OptionalLong;

/** One use of something that has rows. It reads only the columns that are asked for, so its relation is taken last. */
public interface Input extends Row {
    Relation relation();

    /** Present where the number of rows is known without reading them. */
    default OptionalLong rowCount() {
        return OptionalLong.empty();
    }
}
