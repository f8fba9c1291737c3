package dev.penstock.internal.sql.syntax;

import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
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

        public ViewDefinition withSecurity(SqlSecurity security) {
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
     * A dictionary.
     *
     * @param options by the name of the column, for those that have any
     * @param range the columns of {@code RANGE(MIN ... MAX ...)}, or none
     */
    record DictionaryDefinition(
            List<ColumnDeclaration> columns,
            Map<String, AttributeOptions> options,
            List<String> key,
            DictionaryClause source,
            @Nullable Lifetime lifetime,
            DictionaryClause layout,
            List<String> range,
            SettingsClause settings,
            String comment)
            implements Definition {
        public AttributeOptions optionsOf(String column) {
            return options.getOrDefault(column, new AttributeOptions(null, List.of()));
        }

        /** A copy with each value in its source replaced by a function of the parameter's name and the value. */
        public DictionaryDefinition mapSource(BinaryOperator<String> change) {
            return withSource(source.mapValues(change));
        }

        public DictionaryDefinition withSource(DictionaryClause source) {
            return new DictionaryDefinition(columns, options, key, source, lifetime, layout, range, settings, comment);
        }

        public DictionaryDefinition withSettings(SettingsClause settings) {
            return new DictionaryDefinition(columns, options, key, source, lifetime, layout, range, settings, comment);
        }
    }

    /** What may follow the type of a dictionary's column: its EXPRESSION, and words such as HIERARCHICAL. */
    record AttributeOptions(@Nullable Expression expression, List<String> flags) {}

    /** The LIFETIME of a dictionary. A maximum of 0 means for ever. */
    record Lifetime(int minimumSeconds, int maximumSeconds) {}
}
