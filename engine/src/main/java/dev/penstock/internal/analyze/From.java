package dev.penstock.internal.analyze;

import dev.penstock.internal.plan.Relation;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * The rows of a FROM, and the names of their columns.
 *
 * @param relation to be taken last, since only the columns that have been asked for are read
 * @param rowCount present where it is known without reading the rows
 * @param first the input before all joins
 * @param prunable the inputs whose rows can be left out if WHERE would reject them
 */
record From(
        Columns columns, Supplier<Relation> relation, OptionalLong rowCount, Prunable first, List<Prunable> prunable) {
    record Prunable(Input input, Columns columns) {}
}
