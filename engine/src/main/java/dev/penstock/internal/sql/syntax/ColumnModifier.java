package dev.penstock.internal.sql.syntax;

import java.util.List;

/** Chooses among the columns of an asterisk, or changes them. */
public sealed interface ColumnModifier {
    /** COLUMNS, or EXCEPT if it excludes. The choices are names, or one string with a regular expression. */
    record ColumnsOrExcept(boolean excludes, List<Expression> choices) implements ColumnModifier {}

    /** REPLACE. The alias of each expression names the column that it replaces. */
    record Replace(List<Expression.Aliased> replacements) implements ColumnModifier {}

    /** APPLY. The function is a name, a call with parameters but no arguments, or a lambda. */
    record Apply(Expression function) implements ColumnModifier {}
}
