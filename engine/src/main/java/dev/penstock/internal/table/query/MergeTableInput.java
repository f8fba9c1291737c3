package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.context.TablePattern;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.Computed;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SampleClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.internal.table.definition.MergeTree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of several tables, as a Merge table or {@code merge()} shows them. It is planned as a UNION ALL, so filters
 * reach each table. A table that lacks a column gives the default of the column's type.
 */
public final class MergeTableInput implements TableInput {

    private static final int MAXIMUM_TABLES = 1000;
    private static final Field TABLE = new Field("_table", Parser.type("LowCardinality(String)"));
    private static final Field DATABASE = new Field("_database", TABLE.type());

    private final List<ColumnDeclaration> columns;
    private final List<Table> tables;
    private final boolean isFinal;
    private final QueryContext context;
    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private @Nullable SampleClause sample;

    public MergeTableInput(List<ColumnDeclaration> columns, List<Table> tables, boolean isFinal, QueryContext context) {
        this.columns = columns;
        this.tables = tables;
        this.isFinal = isFinal;
        this.context = context;
    }

    /** The tables that match and that the user may see, except those through which the query has come here. */
    public static List<Table> matching(TablePattern pattern, QueryContext context) {
        Catalog catalog = context.catalog();
        if (!pattern.isDatabasePattern()) {
            context.requireDatabase(pattern.database());
        }
        Predicate<TableName> matches = pattern.matcher();
        List<Table> tables = Stream.concat(
                        catalog.tables().stream(),
                        context.tables().systemTables().all().stream().map(SystemTable::asTable))
                .filter(table -> matches.test(table.name())
                        && !catalog.isTemporary(table.name())
                        && SystemTableRule.showsTable(context.access().holder(), table.name())
                        && !context.nesting().path().contains(table.name()))
                .toList();
        if (tables.size() > MAXIMUM_TABLES) {
            throw new PenstockException(
                    LIMIT_EXCEEDED,
                    "Merge can read %d tables, and %d match. Narrow the regular expression"
                            .formatted(MAXIMUM_TABLES, tables.size()));
        }
        return tables;
    }

    /** Each column that any of the tables has, in a type that holds the values of all. */
    public static List<ColumnDeclaration> commonColumns(List<Table> tables, QueryContext context) {
        if (tables.isEmpty()) {
            throw new PenstockException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "No table matches the regular expression, so the columns are unknown");
        }
        Map<String, ColumnDeclaration> columns = new LinkedHashMap<>();
        long most = context.settings().get(QuerySettings.MERGE_TABLES_FOR_COLUMNS);
        for (Table table : most == 0 ? tables : tables.stream().limit(most).toList()) {
            for (ColumnDeclaration column : table.readableColumns()) {
                if (SystemTableRule.showsColumn(context.access().holder(), table.name(), column.name())) {
                    columns.merge(column.name(), column.withTtl(null).withCodecs(List.of()), MergeTableInput::widened);
                }
            }
        }
        return List.copyOf(columns.values());
    }

    /** A column that changes its type loses its default. */
    private static ColumnDeclaration widened(ColumnDeclaration first, ColumnDeclaration other) {
        return first.field().equals(other.field())
                ? first
                : first.withType(Supertypes.of(
                                List.of(first.field().type(), other.field().type())))
                        .withComputed(null);
    }

    /** An ALIAS column that the tables have is read from them, since each may define it in its own way. */
    @Override
    public List<ColumnDeclaration> columns() {
        return columns.stream()
                .map(column -> column.computed() != null
                                && column.has(DefaultKind.ALIAS)
                                && tables.stream().anyMatch(table -> has(table, column.name()))
                        ? column.withComputed(new Computed(
                                DefaultKind.MATERIALIZED, column.computed().expression()))
                        : column)
                .toList();
    }

    @Override
    public List<Field> virtualColumns() {
        return List.of(TABLE, DATABASE);
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(column, name -> Variable.fresh(typeOf(name)));
    }

    /** Each table is sampled by itself. */
    @Override
    public TableInput sampled(SampleClause sample) {
        this.sample = sample;
        return this;
    }

    @Override
    public Relation relation() {
        if (variables.isEmpty()) {
            // The branches of a union need a column.
            variable(TABLE.name());
        }
        List<Variable> own = List.copyOf(variables.values());
        if (tables.isEmpty()) {
            List<Column> empty =
                    own.stream().map(variable -> Column.of(variable.type())).toList();
            return new BlockScan(new Block(empty, 0), own);
        }
        List<Project> branches = tables.stream().map(this::branch).toList();
        return new Project(
                branches.size() == 1 ? branches.get(0) : new UnionAll(branches),
                IntStream.range(0, own.size())
                        .mapToObj(i -> new Assignment(
                                own.get(i), branches.get(0).assignments().get(i).variable()))
                        .toList());
    }

    private Project branch(Table table) {
        List<String> present =
                variables.keySet().stream().filter(name -> has(table, name)).toList();
        List<Expression> items = present.isEmpty()
                ? List.of(Literal.of(""))
                : present.stream().<Expression>map(Identifier::of).toList();
        FromSource source = new FromSource.NamedSource(
                table.name(), null, isFinal && collapses(table), sample, SourcePosition.NOWHERE);
        Plan rows = Analyzer.view(Query.Select.of(items, source, null), context, Map.of());
        List<Assignment> values = new ArrayList<>();
        variables.forEach((name, variable) -> values.add(Assignment.of(Casts.to(
                variable.type(),
                present.contains(name) ? rows.variables().get(present.indexOf(name)) : standIn(name, table)))));
        return new Project(rows.relation(), values);
    }

    private Term standIn(String column, Table table) {
        if (columns.stream().anyMatch(declared -> declared.name().equals(column))) {
            return Constant.defaultOf(typeOf(column));
        }
        return Constant.of(
                column.equals(TABLE.name())
                        ? table.name().table()
                        : table.name().requireDatabase());
    }

    private static boolean has(Table table, String column) {
        return table.readableColumns().stream().anyMatch(each -> each.name().equals(column));
    }

    /** FINAL goes only to the tables that take it. */
    private boolean collapses(Table table) {
        if (table.isBuiltIn()) {
            return false;
        }
        Storages storages = context.storages();
        List<Table> chain =
                storages.chain(table.target().map(context.catalog()::table).orElse(table), context.snapshot());
        Table stored = chain.get(chain.size() - 1);
        return storages.has(stored, Storage.Feature.PASSES_FINAL)
                || storages.mergeTree(stored).flatMap(MergeTree::collapseRule).isPresent();
    }
}
