package dev.penstock.internal.sql.plan;

import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.Expression;
import java.util.List;

/**
 * A comparison of a table's key with constants, which every row of the query's result passes.
 *
 * @param comparison the function that compares the key with the one value, or {@code in} for any number of values
 */
public record ColumnPredicate(Expression key, String comparison, List<Constant> values) {}
