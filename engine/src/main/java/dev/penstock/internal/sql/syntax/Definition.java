package dev.penstock.internal.sql.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a CREATE says about a table, a view or a dictionary, apart from its name. */
public sealed interface Definition {
    List<ColumnDeclaration> columns();

    String comment();

    record TableDefinition(
            List<ColumnDeclaration> columns,
            List<SkipIndex> indexes,
            List<Constraint> constraints,
            List<ProjectionDeclaration> projections,
            EngineClause engine,
            String comment)
            implements Definition {
        public TableDefinition(List<ColumnDeclaration> columns, EngineClause engine, String comment) {
            this(columns, List.of(), List.of(), List.of(), engine, comment);
        }

        public TableDefinition withColumns(List<ColumnDeclaration> columns) {
            return new TableDefinition(columns, indexes, constraints, projections, engine, comment);
        }

        public TableDefinition withIndexes(List<SkipIndex> indexes) {
            return new TableDefinition(columns, indexes, constraints, projections, engine, comment);
        }

        public TableDefinition withProjections(List<ProjectionDeclaration> projections) {
            return new TableDefinition(columns, indexes, constraints, projections, engine, comment);
        }

        public TableDefinition withEngine(EngineClause engine) {
            return new TableDefinition(columns, indexes, constraints, projections, engine, comment);
        }
    }

    /** An INDEX clause. Its granularity is only kept, since an index has one entry for each row group. */
    record SkipIndex(String name, Expression expression, Expression type, int granularity) {}

    /** CONSTRAINT ... CHECK, or CONSTRAINT ... ASSUME if it is not checked. */
    record Constraint(String name, boolean checked, Expression condition) {}

    /** A materialized view. It writes to the target, or else to an inner table that has the engine. */
    record ViewDefinition(
            List<ColumnDeclaration> columns,
            @Nullable TableName target,
            @Nullable EngineClause engine,
            Query query,
            String comment,
            @Nullable SqlSecurity security,
            @Nullable Refresh refresh)
            implements Definition {
        public ViewDefinition withQuery(List<ColumnDeclaration> columns, Query query) {
            return new ViewDefinition(columns, target, engine, query, comment, security, refresh);
        }

        public ViewDefinition withEngine(EngineClause engine) {
            return new ViewDefinition(columns, target, engine, query, comment, security, refresh);
        }

        public ViewDefinition withComment(String comment) {
            return new ViewDefinition(columns, target, engine, query, comment, security, refresh);
        }

        public ViewDefinition withRefresh(Refresh refresh) {
            return new ViewDefinition(columns, target, engine, query, comment, security, refresh);
        }
    }

    /** A view that stores nothing, and runs its query when it is read. */
    record PlainViewDefinition(
            List<ColumnDeclaration> columns,
            Query query,
            String comment,
            @Nullable SqlSecurity security) implements Definition {}

    /**
     * A dictionary over local tables.
     *
     * @param source the parameters of {@code SOURCE(CLICKHOUSE(...))}
     */
    record DictionaryDefinition(
            List<ColumnDeclaration> columns,
            List<String> key,
            Map<String, String> source,
            int minimumLifetimeSeconds,
            int maximumLifetimeSeconds,
            String layout,
            String comment)
            implements Definition {}
}
