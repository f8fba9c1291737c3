package dev.penstock.internal.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table, subquery, table function or join in FROM. */
public sealed interface Source {
    default @Nullable String alias() {
        return null;
    }

    /** The first table, to the left of all joins. */
    default Source leftmost() {
        return this;
    }

    record NamedSource(TableName name, @Nullable String alias, boolean isFinal, Place place) implements Source {}

    /** The columns, if there are any, give new names to those of the query. */
    record QuerySource(Query query, @Nullable String alias, List<String> columns) implements Source {
        public QuerySource(Query query, @Nullable String alias) {
            this(query, alias, List.of());
        }
    }

    record FunctionSource(
            Expression.Invocation function, @Nullable String alias) implements Source {}

    enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        CROSS
    }

    enum Strictness {
        ALL,
        ANY,
        SEMI,
        ANTI,
        ASOF
    }

    /** It has ON or USING, unless it is CROSS or NATURAL. Without a strictness, a setting decides. */
    record JoinSource(
            Source left,
            Source right,
            JoinKind kind,
            @Nullable Strictness strictness,
            @Nullable Expression on,
            List<Expression.Identifier> using,
            Place place)
            implements Source {
        public boolean isNatural() {
            return kind != JoinKind.CROSS && on == null && using.isEmpty();
        }

        @Override
        public Source leftmost() {
            return left.leftmost();
        }
    }

    /** LEFT ARRAY JOIN keeps the rows whose arrays are empty. */
    record ArrayJoinSource(Source left, boolean keepsEmpty, List<Expression> arrays) implements Source {
        @Override
        public Source leftmost() {
            return left.leftmost();
        }
    }
}
