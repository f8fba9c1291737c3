package dev.penstock.internal.analyze;

import dev.penstock.internal.analyze.step.Stage;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Restriction;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.Source.NamedSource;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.text.ValueParsers;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A table under a condition from {@code additional_table_filters}, by which Grafana applies a dashboard's filters. */
record FilteredInput(Input table, Term condition) implements Input {
    private static final Type FILTERS = new MapType(SimpleType.STRING, SimpleType.STRING);

    /** Wraps the table in the first filter that names it, if there is one. */
    static Input of(Input table, NamedSource source, Context context) {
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
                .<Input>map(entry -> new FilteredInput(table, condition(entry.getValue(), table, context)))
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
    private static Term condition(Bytes text, Input table, Context context) {
        Expression expression = Parser.expression(text, QuerySettings.parameters(context.settings()));
        Surroundings unfiltered = new Surroundings(context.with(new SettingsClause(
                Map.of(QuerySettings.TABLE_FILTERS.name(), new Expression.Literal(Bytes.EMPTY, Place.NOWHERE)))));
        return new Resolver(unfiltered, Columns.of(table, List.of(), unfiltered), new Aliases(Stream.of(expression)))
                .resolve(expression, Stage.ROW)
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
    public boolean filterStored(Supplier<Term> stored) {
        return table.filterStored(stored);
    }

    @Override
    public boolean isOrdered() {
        return table.isOrdered();
    }

    @Override
    public List<Expression> prunableKeys() {
        return table.prunableKeys();
    }

    @Override
    public void prune(List<Restriction> restrictions) {
        table.prune(restrictions);
    }
}
