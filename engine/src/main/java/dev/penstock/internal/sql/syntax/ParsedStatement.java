package dev.penstock.internal.sql.syntax;

import org.jspecify.annotations.Nullable;

/**
 * A statement, with the clauses that say how to run it and how to write its result.
 *
 * @param cluster the name after ON CLUSTER
 */
public record ParsedStatement(
        Statement statement,
        @Nullable String cluster,
        @Nullable String format,
        SettingsClause settings) {}
