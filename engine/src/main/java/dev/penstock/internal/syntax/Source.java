package dev.penstock.internal.syntax;

import org.jspecify.annotations.Nullable;

/** What a query reads from. */
public sealed interface Source {
    @Nullable
    String alias();

    record NamedSource(TableName name, @Nullable String alias, boolean isFinal, Place place) implements Source {}

    record QuerySource(Query query, @Nullable String alias) implements Source {}

    record FunctionSource(
            Expression.Invocation function, @Nullable String alias) implements Source {}
}
