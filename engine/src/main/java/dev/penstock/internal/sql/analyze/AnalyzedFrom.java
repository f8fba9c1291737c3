package dev.penstock.internal.sql.analyze;

import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Relation;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * The rows of a FROM, and the names of their columns.
 *
 * @param relation call it after all expressions are resolved, because it reads only the columns that they have used
 * @param rowCount present where it is known without reading the rows
 * @param first the input before all joins
 */
record AnalyzedFrom(FromColumns columns, Supplier<Relation> relation, OptionalLong rowCount, FirstTable first) {
    record FirstTable(TableInput input, FromColumns columns) {}
}
