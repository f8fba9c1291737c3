package dev.penstock.internal.exec.job;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.sql.syntax.TableName;

/** Hears what a statement does, for the query log. Any thread that works for the statement may call it. */
public interface StatementObserver {
    StatementObserver NONE = new StatementObserver() {};

    /** The statement reads or changes the table, whose name has its database. */
    default void uses(TableName table) {}

    /** The statement has been analysed, and begins to process rows. Only the first call counts. */
    default void starts() {}

    default void returns(Block rows) {}
}
