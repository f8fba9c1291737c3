package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.AMBIGUOUS_IDENTIFIER;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.context.VisibleColumns;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that a query's FROM clause provides, and the names that refer to them. */
final class FromColumns {
    /**
     * @param table the alias or the table that stood before the column's name
     * @param rest the parts of the identifier after the column's name, which select a subcolumn
     */
    record Match(SourceColumn column, @Nullable String table, List<String> rest) {}

    /**
     * The columns of one table, subquery or table function.
     *
     * @param qualifiers what may stand before a column's name: an alias, a table, a database and a table
     * @param listed those that an asterisk stands for
     */
    private record Origin(List<List<String>> qualifiers, Map<String, SourceColumn> byName, List<SourceColumn> listed) {}

    /** No name is empty, so no user can write an identifier that starts with this. */
    private static final String REFERENCE = "";

    private final List<Origin> origins;
    private final Map<String, SourceColumn> shared;
    private final List<SourceColumn> listed;
    private final List<SourceColumn> referenced = new ArrayList<>();

    /** The shared columns come from USING and ARRAY JOIN. They belong to no table, and hide those that do. */
    private FromColumns(List<Origin> origins, Map<String, SourceColumn> shared, List<SourceColumn> listed) {
        this.origins = origins;
        this.shared = shared;
        this.listed = listed;
    }

    static FromColumns of(List<SourceColumn> columns) {
        return new FromColumns(List.of(), Map.of(), columns).withUnqualified(columns);
    }

    static FromColumns of(VisibleColumns row, List<List<String>> qualifiers, OuterScope surroundings) {
        Map<String, SourceColumn> byName = new LinkedHashMap<>();
        List<SourceColumn> listed = new ArrayList<>();
        FromColumns columns = new FromColumns(List.of(new Origin(qualifiers, byName, listed)), Map.of(), listed);
        Settings settings = surroundings.context().settings();
        for (ColumnDeclaration declared : row.columns()) {
            SourceColumn column = byName.computeIfAbsent(
                    declared.name(),
                    name -> new SourceColumn(
                            name,
                            () -> declared.isStored()
                                    ? row.variable(name)
                                    : computed(declared, columns, surroundings)));
            if (declared.isOrdinary()
                    || (declared.has(DefaultKind.MATERIALIZED)
                            && settings.get(QuerySettings.ASTERISK_INCLUDES_MATERIALIZED))
                    || (declared.has(DefaultKind.ALIAS) && settings.get(QuerySettings.ASTERISK_INCLUDES_ALIASES))) {
                listed.add(column);
            }
        }
        row.virtualColumns()
                .forEach(field -> byName.putIfAbsent(
                        field.name(), new SourceColumn(field.name(), () -> row.variable(field.name()))));
        return columns;
    }

    private static Term computed(ColumnDeclaration column, FromColumns columns, OuterScope surroundings) {
        Expression expression = requireNonNull(column.computed()).expression();
        ExpressionResolver resolver = new ExpressionResolver(
                surroundings.over(CallSettingsRewriter.withoutScalarFlags(surroundings.context())),
                columns,
                new Aliases(Stream.of(expression)));
        return Casts.to(
                column.field().type(),
                resolver.resolve(expression, SelectStage.ROW).term());
    }

    /** Replaces each column. The function is called once for each. */
    FromColumns map(UnaryOperator<SourceColumn> change) {
        Map<SourceColumn, SourceColumn> changed = new HashMap<>();
        UnaryOperator<SourceColumn> once = column -> changed.computeIfAbsent(column, change);
        return new FromColumns(
                origins.stream()
                        .map(origin -> new Origin(
                                origin.qualifiers(),
                                mapped(origin.byName(), once),
                                origin.listed().stream().map(once).toList()))
                        .toList(),
                mapped(shared, once),
                listed.stream().map(once).toList());
    }

    private static Map<String, SourceColumn> mapped(
            Map<String, SourceColumn> columns, UnaryOperator<SourceColumn> change) {
        Map<String, SourceColumn> result = new LinkedHashMap<>(columns);
        result.replaceAll((name, column) -> change.apply(column));
        return result;
    }

    FromColumns withUnqualified(List<SourceColumn> columns) {
        Map<String, SourceColumn> more = new LinkedHashMap<>(shared);
        columns.forEach(column -> more.put(column.name(), column));
        return new FromColumns(origins, more, listed);
    }

    /** The columns of USING come first in an asterisk, in place of those of both sides. */
    FromColumns join(FromColumns right, List<SourceColumn> using) {
        Set<String> merged = using.stream().map(SourceColumn::name).collect(Collectors.toSet());
        Stream<SourceColumn> others =
                Stream.concat(listed.stream(), right.listed.stream()).filter(column -> !merged.contains(column.name()));
        return new FromColumns(
                        Stream.concat(origins.stream(), right.origins.stream()).toList(),
                        shared,
                        Stream.concat(using.stream(), others).toList())
                .withUnqualified(using);
    }

    boolean hasTable(List<String> qualifier) {
        return origins.stream().anyMatch(origin -> origin.qualifiers().contains(qualifier));
    }

    /** The name of each column, both with and without its table. */
    List<String> names() {
        List<String> names = new ArrayList<>(shared.keySet());
        for (Origin origin : origins) {
            names.addAll(origin.byName().keySet());
            origin.byName().keySet().forEach(name -> names.add(qualified(origin, name)));
        }
        return names;
    }

    /** What an asterisk with this qualifier stands for, if that is a table's or is empty. */
    Optional<List<SourceColumn>> listed(List<String> qualifier) {
        return qualifier.isEmpty()
                ? Optional.of(listed)
                : origins.stream()
                        .filter(origin -> origin.qualifiers().contains(qualifier))
                        .findFirst()
                        .map(Origin::listed);
    }

    /** The columns of a Nested, which have its name and a dot before their own. */
    List<SourceColumn> nested(Identifier name) {
        return origins.stream()
                .flatMap(origin -> origin.byName().values().stream()
                        .filter(column -> column.name().startsWith(name.dotted() + ".")
                                || qualified(origin, column.name()).startsWith(name.dotted() + ".")))
                .filter(column -> column.name().contains("."))
                .toList();
    }

    /** An identifier that means this column and that no alias hides. */
    Identifier reference(SourceColumn column, SourcePosition place) {
        referenced.add(column);
        return new Identifier(List.of(REFERENCE, Integer.toString(referenced.size() - 1)), place);
    }

    Optional<Match> find(Identifier identifier) {
        List<String> parts = identifier.parts();
        if (parts.get(0).equals(REFERENCE)) {
            return Optional.of(
                    new Match(referenced.get(Integer.parseInt(parts.get(1))), null, parts.subList(2, parts.size())));
        }
        return match(shared, null, parts)
                .or(() -> unqualified(identifier))
                .or(() -> origins.stream()
                        .flatMap(origin -> origin.qualifiers().stream()
                                .filter(qualifier -> parts.size() > qualifier.size()
                                        && parts.subList(0, qualifier.size()).equals(qualifier))
                                .flatMap(qualifier -> match(
                                        origin.byName(),
                                        qualifier.get(qualifier.size() - 1),
                                        parts.subList(qualifier.size(), parts.size()))
                                        .stream()))
                        .findFirst());
    }

    /** Finds a column by its bare name. If exactly two tables are joined and both have it, the left one wins. */
    private Optional<Match> unqualified(Identifier identifier) {
        List<Match> matches = origins.stream()
                .flatMap(origin -> match(origin.byName(), null, identifier.parts()).stream())
                .toList();
        if (matches.size() > 1 && origins.size() > 2) {
            throw identifier
                    .place()
                    .error(
                            AMBIGUOUS_IDENTIFIER,
                            "Several tables have a column " + SqlQuoting.name(identifier.dotted())
                                    + ". Put the table's name before it");
        }
        return matches.stream().findFirst();
    }

    private static Optional<Match> match(Map<String, SourceColumn> byName, @Nullable String table, List<String> parts) {
        for (int end = parts.size(); end > 0; end--) {
            SourceColumn column = byName.get(String.join(".", parts.subList(0, end)));
            if (column != null
                    && (end == parts.size() || Subcolumns.mayHave(column.term().type(), parts.get(end)))) {
                return Optional.of(new Match(column, table, parts.subList(end, parts.size())));
            }
        }
        return Optional.empty();
    }

    /** How a column shows in the name of a result: with its table only if its name alone would mean something else. */
    String display(Match match, boolean isHiddenByAlias) {
        SourceColumn column = match.column();
        List<Origin> having = origins.stream()
                .filter(origin -> origin.byName().containsKey(column.name()))
                .toList();
        for (Origin origin : having) {
            if (column.equals(origin.byName().get(column.name()))) {
                boolean wins = having.size() == 1 || (origins.size() == 2 && origin.equals(having.get(0)));
                if (wins && !isHiddenByAlias) {
                    return column.name();
                }
                return match.table() == null ? qualified(origin, column.name()) : match.table() + "." + column.name();
            }
        }
        return column.name();
    }

    private static String qualified(Origin origin, String name) {
        return origin.qualifiers().isEmpty() ? name : origin.qualifiers().get(0).get(0) + "." + name;
    }
}
