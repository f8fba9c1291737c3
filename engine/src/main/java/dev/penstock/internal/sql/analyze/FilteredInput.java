package dev.penstock.internal.sql.analyze;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A table under a condition from {@code additional_table_filters}, by which Grafana applies a dashboard's filters. */
record FilteredInput(TableInput table, Term condition) implements TableInput {
    private static final Type FILTERS = new MapType(SimpleType.STRING, SimpleType.STRING);

    /** Wraps the table in the first filter that names it, if there is one. */
    static TableInput of(TableInput table, NamedSource source, AnalysisContext context) {
        String filters = context.settings().get(QuerySettings.TABLE_FILTERS);
        if (filters.isEmpty()) {
            return table;
        }
        TableName name = source.name().in(context.currentDatabase());
        return entries(filters)
                .filter(entry -> entry.getKey().equals(source.alias())
                        || entry.getKey().equals(name.database() + "." + name.table())
                        || (entry.getKey().equals(name.table())
                                && context.currentDatabase().equals(name.database())))
                .findFirst()
                .<TableInput>map(entry -> new FilteredInput(table, condition(entry.getValue(), table, context)))
                .orElse(table);
    }

    private static Stream<Map.Entry<String, Bytes>> entries(String filters) {
        Column column = Column.of(FILTERS);
        Bytes text = Bytes.of(filters);
        try {
            ValueParsers.forCast(FILTERS).parse(text.array(), 0, text.length(), column);
        } catch (DataException e) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Setting additional_table_filters must be like {'table': 'condition'}. " + e.getMessage(),
                    e);
        }
        return ((List<?>) Objects.requireNonNull(column.get(0)))
                .stream()
                        .map(entry -> (List<?>) entry)
                        .map(entry -> Map.entry(entry.get(0).toString(), (Bytes) entry.get(1)));
    }

    /** Resolves a filter. Subqueries inside a filter are not filtered themselves. */
    private static Term condition(Bytes text, TableInput table, AnalysisContext context) {
        Expression expression = Parser.expression(text, QuerySettings.parameters(context.settings()));
        OuterScope unfiltered = new OuterScope(context.with(new SettingsClause(Map.of(
                QuerySettings.TABLE_FILTERS.name(), new Expression.Literal(Bytes.EMPTY, SourcePosition.NOWHERE)))));
        return new ExpressionResolver(
                        unfiltered, FromColumns.of(table, List.of(), unfiltered), new Aliases(Stream.of(expression)))
                .resolve(expression, SelectStage.ROW)
                .condition(expression.place());
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.columns();
    }

    @Override
    public List<Field> virtualColumns() {
        return table.virtualColumns();
    }

    @Override
    public Variable variable(String column) {
        return table.variable(column);
    }

    @Override
    public Relation relation() {
        return new Relation.Filter(table.relation(), condition);
    }

    @Override
    public boolean applyPrewhere(Supplier<Term> stored) {
        return table.applyPrewhere(stored);
    }

    @Override
    public boolean isOrdered() {
        return table.isOrdered();
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return table.prunableColumns();
    }

    @Override
    public Relation relation(ScanCondition needed) {
        return new Relation.Filter(table.relation(needed), condition);
    }
}
