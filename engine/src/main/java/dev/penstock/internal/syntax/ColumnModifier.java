package dev.penstock.internal.syntax;

import java.util.List;

/** Chooses among the columns of an asterisk, or changes them. */
public sealed interface ColumnModifier {
    /** COLUMNS, or EXCEPT if it excludes. The choices are names, or one string with a regular expression. */
    record Choosing(boolean excludes, List<Expression> choices) implements ColumnModifier {}

    /** Each replacement has its column's name. */
    record Replacing(List<Expression.Aliased> replacements) implements ColumnModifier {}

    /** The function is a name, a call that has only its parameters, or a lambda. */
    record Applying(Expression function) implements ColumnModifier {}
}
