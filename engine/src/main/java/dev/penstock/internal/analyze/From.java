package dev.penstock.internal.analyze;

import dev.penstock.internal.plan.Relation;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * The rows of a FROM, and the names of their columns.
 *
 * @param relation call it after all expressions are resolved, because it reads only the columns that they have used
 * @param rowCount present where it is known without reading the rows
 * @param first the input before all joins
 */
record From(Columns columns, Supplier<Relation> relation, OptionalLong rowCount, FirstTable first) {
    record FirstTable(Input input, Columns columns) {}
}
