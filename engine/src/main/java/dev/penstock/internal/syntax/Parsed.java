package dev.penstock.internal.syntax;

import org.jspecify.annotations.Nullable;

/** A statement, with the clauses that say how to run it and how to write its result. */
public record Parsed(Statement statement, @Nullable String format, SettingsClause settings) {}
