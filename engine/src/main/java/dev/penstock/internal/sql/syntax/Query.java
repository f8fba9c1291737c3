package dev.penstock.internal.sql.syntax;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A SELECT, or several joined by UNION, INTERSECT or EXCEPT, as written. */
public sealed interface Query {
    /** The leftmost SELECT, which names the columns and whose WITH all branches see. */
    default Select first() {
        return this instanceof SetOperation operation
                ? operation.branches().get(0).first()
                : (Select) this;
    }

    /** The leftmost table that the query's FROM leads to, through joins, subqueries and named queries. */
    default Optional<TableName> firstTable() {
        return firstTable(first(), List.of());
    }

    private static Optional<TableName> firstTable(Select select, List<NamedQuery> outer) {
        List<NamedQuery> named =
                Stream.concat(outer.stream(), select.namedQueries().stream()).toList();
        FromSource leftmost = select.from() == null ? null : select.from().leftmost();
        if (leftmost instanceof FromSource.QuerySource nested) {
            return firstTable(nested.query().first(), named);
        }
        if (!(leftmost instanceof FromSource.NamedSource source)) {
            return Optional.empty();
        }
        for (int i = named.size() - 1; i >= 0; i--) {
            if (source.name().equals(new TableName(null, named.get(i).name()))) {
                return firstTable(named.get(i).query().first(), named.subList(0, i));
            }
        }
        return Optional.of(source.name());
    }

    record Select(
            List<NamedQuery> namedQueries,
            List<Expression> namedExpressions,
            boolean distinct,
            List<Expression> items,
            @Nullable FromSource from,
            @Nullable Expression prewhere,
            @Nullable Expression where,
            GroupBy groupBy,
            @Nullable Expression having,
            Map<String, Window> windows,
            @Nullable Expression qualify,
            OrderBy orderBy,
            LimitClause limitBy,
            LimitClause limit,
            SettingsClause settings)
            implements Query {
        public static Select allFrom(FromSource source) {
            return of(new Expression.Asterisk(List.of(), SourcePosition.NOWHERE), source);
        }

        public static Select of(Expression item, FromSource source) {
            return of(List.of(item), source, null);
        }

        public static Select of(List<Expression> items, FromSource source, @Nullable Expression where) {
            return new Select(
                    List.of(),
                    List.of(),
                    false,
                    items,
                    source,
                    null,
                    where,
                    GroupBy.NONE,
                    null,
                    Map.of(),
                    null,
                    OrderBy.NONE,
                    LimitClause.NONE,
                    LimitClause.NONE,
                    SettingsClause.NONE);
        }

        /** A SELECT of one table, or of none, that has only these clauses. */
        public static Select over(
                @Nullable TableName table,
                List<Expression> with,
                List<Expression> items,
                @Nullable Expression where,
                List<Expression> groupBy,
                OrderBy orderBy) {
            return new Select(
                    List.of(),
                    with,
                    false,
                    items,
                    table == null ? null : new FromSource.NamedSource(table, null, false, SourcePosition.NOWHERE),
                    null,
                    where,
                    new GroupBy(Subtotals.NONE, List.of(groupBy), false),
                    null,
                    Map.of(),
                    null,
                    orderBy,
                    LimitClause.NONE,
                    LimitClause.NONE,
                    SettingsClause.NONE);
        }

        public Select withItems(List<Expression> items) {
            return new Select(
                    namedQueries,
                    namedExpressions,
                    distinct,
                    items,
                    from,
                    prewhere,
                    where,
                    groupBy,
                    having,
                    windows,
                    qualify,
                    orderBy,
                    limitBy,
                    limit,
                    settings);
        }

        public Select withFrom(FromSource from) {
            return new Select(
                    namedQueries,
                    namedExpressions,
                    distinct,
                    items,
                    from,
                    prewhere,
                    where,
                    groupBy,
                    having,
                    windows,
                    qualify,
                    orderBy,
                    limitBy,
                    limit,
                    settings);
        }

        public Select withLimit(LimitClause limit) {
            return new Select(
                    namedQueries,
                    namedExpressions,
                    distinct,
                    items,
                    from,
                    prewhere,
                    where,
                    groupBy,
                    having,
                    windows,
                    qualify,
                    orderBy,
                    limitBy,
                    limit,
                    settings);
        }

        /** The expressions of all the clauses that can give aliases. */
        public Stream<Expression> expressions() {
            return Stream.of(
                            namedExpressions.stream(),
                            items.stream(),
                            Stream.ofNullable(prewhere),
                            Stream.ofNullable(where),
                            groupBy.keys().stream(),
                            Stream.ofNullable(having),
                            Stream.ofNullable(qualify),
                            orderBy.keys().stream().map(Ordering::expression),
                            limitBy.by().stream())
                    .flatMap(clause -> clause);
        }
    }

    enum SetOperator {
        UNION,
        INTERSECT,
        EXCEPT
    }

    /** Only a UNION has more than two branches. */
    record SetOperation(SetOperator operator, boolean distinct, List<Query> branches) implements Query {}

    /** {@code WITH [RECURSIVE] name [(columns)] AS (query)}. */
    record NamedQuery(String name, List<String> columns, Query query, boolean isRecursive) {}

    /** There is one set, except in GROUPING SETS. An asterisk among the keys stands for ALL. */
    record GroupBy(Subtotals subtotals, List<List<Expression>> sets, boolean withTotals) {
        public static final GroupBy NONE = new GroupBy(Subtotals.NONE, List.of(List.of()), false);

        public List<Expression> keys() {
            return sets.stream().flatMap(List::stream).toList();
        }
    }

    enum Subtotals {
        NONE,
        ROLLUP,
        CUBE,
        GROUPING_SETS
    }

    /**
     * An asterisk among the keys stands for ALL.
     *
     * @param interpolations each named for its column; an empty list means all columns
     */
    record OrderBy(List<Ordering> keys, @Nullable List<Expression.Aliased> interpolations) {
        public static final OrderBy NONE = new OrderBy(List.of(), null);
    }

    record Ordering(
            Expression expression,
            boolean descending,
            boolean nullsFirst,
            @Nullable WithFill fill) {}

    record WithFill(
            @Nullable Expression from,
            @Nullable Expression to,
            @Nullable Expression step) {}

    /** LIMIT and OFFSET, for the whole result or for each value of some expressions. */
    record LimitClause(@Nullable Expression count, @Nullable Expression offset, List<Expression> by, boolean withTies) {
        public static final LimitClause NONE = new LimitClause(null, null, List.of(), false);
    }
}
