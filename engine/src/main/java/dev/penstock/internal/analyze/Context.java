package dev.penstock.internal.analyze;

import dev.penstock.internal.function.Environment;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;

/** What a statement runs in: its tables, its settings and its moment. */
public interface Context extends Environment {
    /** The name has its database. */
    Input open(TableName table, boolean isFinal);

    Context with(SettingsClause settings);
}
