package dev.penstock.internal.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table, subquery, table function or join in FROM. */
public sealed interface FromSource {
    default @Nullable String alias() {
        return null;
    }

    /** A join has no alias, and stays as it is. */
    default FromSource withAlias(@Nullable String alias) {
        if (this instanceof NamedSource named) {
            return new NamedSource(named.name(), alias, named.isFinal(), named.sample(), named.place());
        }
        if (this instanceof QuerySource nested) {
            return new QuerySource(nested.query(), alias, nested.columns());
        }
        return this instanceof FunctionSource function
                ? new FunctionSource(function.function(), alias, function.isFinal(), function.sample())
                : this;
    }

    /** The first table, to the left of all joins. */
    default FromSource leftmost() {
        return this;
    }

    record NamedSource(
            TableName name,
            @Nullable String alias,
            boolean isFinal,
            @Nullable SampleClause sample,
            SourcePosition place)
            implements FromSource {
        public NamedSource(TableName name, @Nullable String alias, boolean isFinal, SourcePosition place) {
            this(name, alias, isFinal, null, place);
        }
    }

    /** The columns, if there are any, give new names to those of the query. */
    record QuerySource(Query query, @Nullable String alias, List<String> columns) implements FromSource {
        public QuerySource(Query query, @Nullable String alias) {
            this(query, alias, List.of());
        }
    }

    /**
     * Only a function that stands for a stored table takes FINAL and SAMPLE.
     *
     * @param insertedColumns present where an INSERT takes all its columns, which then need not be inferred
     */
    record FunctionSource(
            Expression.FunctionCall function,
            @Nullable String alias,
            boolean isFinal,
            @Nullable SampleClause sample,
            @Nullable InsertedColumns insertedColumns)
            implements FromSource {
        public FunctionSource(
                Expression.FunctionCall function,
                @Nullable String alias,
                boolean isFinal,
                @Nullable SampleClause sample) {
            this(function, alias, isFinal, sample, null);
        }

        public FunctionSource(Expression.FunctionCall function, @Nullable String alias) {
            this(function, alias, false, null);
        }

        public FunctionSource with(InsertedColumns columns) {
            return new FunctionSource(function, alias, isFinal, sample, columns);
        }
    }

    /**
     * The columns of the table of an INSERT.
     *
     * @param database the one in which the defaults' names are resolved
     * @param columns those that the INSERT takes are ordinary, and the others, which defaults may read, are EPHEMERAL
     */
    record InsertedColumns(String database, List<ColumnDeclaration> columns) {}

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
            FromSource left,
            FromSource right,
            JoinKind kind,
            @Nullable Strictness strictness,
            @Nullable Expression on,
            List<Expression.Identifier> using,
            SourcePosition place)
            implements FromSource {
        public boolean isNatural() {
            return kind != JoinKind.CROSS && on == null && using.isEmpty();
        }

        @Override
        public FromSource leftmost() {
            return left.leftmost();
        }
    }

    /** LEFT ARRAY JOIN keeps the rows whose arrays are empty. */
    record ArrayJoinSource(FromSource left, boolean keepsEmpty, List<Expression> arrays) implements FromSource {
        @Override
        public FromSource leftmost() {
            return left.leftmost();
        }
    }
}
