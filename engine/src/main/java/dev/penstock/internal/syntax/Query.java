package dev.penstock.internal.syntax;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

public sealed interface Query {
    /** The table that the query's FROM leads to first, through subqueries and named queries. */
    default Optional<TableName> firstTable() {
        return firstTable(this, List.of());
    }

    private static Optional<TableName> firstTable(Query query, List<NamedQuery> outer) {
        if (!(query instanceof Select select)) {
            return firstTable(((Union) query).branches().get(0), outer);
        }
        List<NamedQuery> named =
                Stream.concat(outer.stream(), select.namedQueries().stream()).toList();
        if (select.from() instanceof Source.QuerySource nested) {
            return firstTable(nested.query(), named);
        }
        if (!(select.from() instanceof Source.NamedSource source)) {
            return Optional.empty();
        }
        for (int i = named.size() - 1; i >= 0; i--) {
            if (source.name().equals(new TableName(null, named.get(i).name()))) {
                return firstTable(named.get(i).query(), named.subList(0, i));
            }
        }
        return Optional.of(source.name());
    }

    record Select(
            List<NamedQuery> namedQueries,
            List<Expression> namedExpressions,
            boolean distinct,
            List<Expression> items,
            @Nullable Source from,
            @Nullable Expression where,
            List<Expression> groupBy,
            @Nullable Expression having,
            List<Ordering> orderBy,
            @Nullable Expression limit,
            @Nullable Expression offset,
            SettingsClause settings)
            implements Query {

        public static Select allFrom(Source source) {
            List<Expression> all = List.of(new Expression.Asterisk(List.of(), Place.NOWHERE));
            return new Select(
                    List.of(),
                    List.of(),
                    false,
                    all,
                    source,
                    null,
                    List.of(),
                    null,
                    List.of(),
                    null,
                    null,
                    SettingsClause.NONE);
        }

        /** The expressions of all the clauses that can give aliases. */
        public Stream<Expression> expressions() {
            return Stream.of(
                            namedExpressions.stream(),
                            items.stream(),
                            Stream.ofNullable(where),
                            groupBy.stream(),
                            Stream.ofNullable(having),
                            orderBy.stream().map(Ordering::expression))
                    .flatMap(clause -> clause);
        }
    }

    record Union(boolean distinct, List<Query> branches) implements Query {}

    /** {@code WITH name AS (query)}. */
    record NamedQuery(String name, Query query) {}

    record Ordering(Expression expression, boolean descending, boolean nullsFirst) {}
}
