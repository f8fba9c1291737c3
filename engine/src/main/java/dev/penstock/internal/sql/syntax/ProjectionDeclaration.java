package dev.penstock.internal.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A PROJECTION clause.
 *
 * @param query has no FROM. It reads the rows of one part
 * @param indexType given in the form {@code INDEX keys TYPE type}, whose keys are the query's ORDER BY
 * @param settings are only kept, since they tune ClickHouse's own storage
 */
public record ProjectionDeclaration(
        String name, Query.Select query, @Nullable Expression indexType, SettingsClause settings) {
    /** The virtual column that holds a row's position in its part. */
    public static final String PART_OFFSET = "_part_offset";

    /** Whether it stores groups. Any other projection stores rows, and has an ORDER BY. */
    public boolean aggregates() {
        return query.orderBy().keys().isEmpty();
    }

    public List<Expression> sortingKey() {
        List<Expression> keys = aggregates()
                ? query.groupBy().keys()
                : query.orderBy().keys().stream()
                        .map(Query.Ordering::expression)
                        .toList();
        return keys.size() == 1 ? EngineClause.elements(keys.get(0)) : keys;
    }

    /** The query, with a FROM. */
    public Query.Select over(TableName table) {
        return Query.Select.over(
                table,
                query.namedExpressions(),
                query.items(),
                query.where(),
                query.groupBy().keys(),
                query.orderBy());
    }
}
