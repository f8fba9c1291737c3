package dev.penstock.internal.command.statement;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.command.access.AccessListing;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.print.QueryPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Describe;
import dev.penstock.internal.sql.syntax.Statement.ExistsDatabase;
import dev.penstock.internal.sql.syntax.Statement.ExistsTable;
import dev.penstock.internal.sql.syntax.Statement.Explain;
import dev.penstock.internal.sql.syntax.Statement.NameFilter;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.Statement.ReadStatement;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import dev.penstock.internal.sql.syntax.Statement.ShowColumns;
import dev.penstock.internal.sql.syntax.Statement.ShowCreateDatabase;
import dev.penstock.internal.sql.syntax.Statement.ShowCreateTable;
import dev.penstock.internal.sql.syntax.Statement.ShowDatabases;
import dev.penstock.internal.sql.syntax.Statement.ShowDictionaries;
import dev.penstock.internal.sql.syntax.Statement.ShowTables;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.InformationSchema;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the statements that return rows. */
final class ReadPlanner {
    private final QueryContext context;

    ReadPlanner(QueryContext context) {
        this.context = context.callingOut();
    }

    Plan plan(ReadStatement statement) {
        if (statement instanceof SelectStatement select) {
            return Analyzer.result(select.query(), context);
        }
        if (statement instanceof Explain explain) {
            return explain(explain);
        }
        if (statement instanceof ShowDatabases show) {
            return select("SELECT name FROM system.databases WHERE " + test(show.filter()) + " ORDER BY name");
        }
        if (statement instanceof ShowTables show) {
            return show("tables", show.withEngines() ? "name, engine" : "name", show.database(), test(show.filter()));
        }
        if (statement instanceof Statement.ShowTemporaryTables) {
            String database = Database.temporaryName(context.job().session().orElseThrow());
            return texts(
                    List.of("name"),
                    context.catalog().tablesEvenIfDetached(database).stream()
                            .map(table -> Stream.of(table.name().table())));
        }
        if (statement instanceof ShowDictionaries show) {
            return show("dictionaries", "name", show.database(), test(show.filter()));
        }
        if (statement instanceof ShowColumns show) {
            return showColumns(show);
        }
        if (statement instanceof ShowCreateDatabase show) {
            context.requireDatabase(show.name());
            String comment = context.catalog()
                    .findDatabase(show.name())
                    .map(Database::comment)
                    .orElse("");
            return value(
                    "statement",
                    Constant.of("CREATE DATABASE " + SqlQuoting.name(show.name()) + "\nENGINE = Atomic"
                            + (comment.isEmpty() ? "" : "\nCOMMENT " + SqlQuoting.string(comment))));
        }
        if (statement instanceof ShowCreateTable show) {
            Table table = table(show.name());
            return value(
                    "statement",
                    Constant.of(DefinitionPrinter.show(
                            table.name(),
                            table.definition(),
                            context.catalog().isTemporary(table.name()),
                            PrintStyle.LINES)));
        }
        if (statement instanceof ExistsDatabase exists) {
            return truth(exists.name().equals(Database.SYSTEM)
                    || context.catalog().findDatabase(exists.name()).isPresent());
        }
        if (statement instanceof ExistsTable exists) {
            TableName name = context.resolve(exists.name());
            Optional<Table> table = context.catalog()
                    .find(name)
                    .or(() -> context.tables().systemTables().find(name).map(SystemTable::asTable));
            return truth(table.filter(found -> exists.subject() == ObjectKind.TABLE || found.is(exists.subject()))
                    .isPresent());
        }
        Principal user = context.access().holder();
        if (statement instanceof Statement.CheckGrant check) {
            return truth(check.grants().stream().allMatch(grant -> user.has(grant.in(context.currentDatabase()))));
        }
        return new AccessListing(user)
                .show(statement, context.currentDatabase())
                .map(shown ->
                        texts(List.of(shown.column()), shown.lines().stream().map(Stream::of)))
                .orElseGet(() -> describe(((Describe) statement).source()));
    }

    /** The row that follows a result WITH TOTALS. */
    Optional<Plan> totals(ReadStatement statement) {
        return statement instanceof SelectStatement select
                ? Analyzer.totals(select.query(), context)
                : Optional.empty();
    }

    private Plan explain(Explain statement) {
        Plan plan = Analyzer.query(statement.query(), context);
        Stream<String> lines = statement.showsSyntax()
                ? QueryPrinter.print(statement.query(), PrintStyle.LINES.hidingSecrets(), context.currentDatabase())
                        .lines()
                : ExplainText.of(plan).stream();
        return texts(List.of("explain"), lines.map(Stream::of));
    }

    /** A result whose columns are all strings. */
    static Plan texts(List<String> columns, Stream<Stream<String>> rows) {
        List<Field> fields =
                columns.stream().map(name -> new Field(name, SimpleType.STRING)).toList();
        return Plan.scanning(
                fields,
                Block.ofRows(
                        fields, rows.map(row -> row.map(Bytes::of).toList()).toList()));
    }

    private Plan show(String systemTable, String columns, @Nullable String given, String condition) {
        String database = Objects.requireNonNullElse(given, context.currentDatabase());
        context.requireDatabase(database);
        return select("SELECT %s FROM system.%s WHERE database = %s AND %s ORDER BY name"
                .formatted(columns, systemTable, SqlQuoting.string(database), condition));
    }

    private Plan showColumns(ShowColumns show) {
        TableName name = table(show.table()).name();
        if (context.catalog().isTemporary(name)) {
            throw new PenstockException(
                    NOT_IMPLEMENTED, "SHOW COLUMNS of a temporary table is not supported. Use DESCRIBE");
        }
        return select("""
                SELECT name AS field, type, \
                if(like(type, 'Nullable%%') OR like(type, 'LowCardinality(Nullable%%'), 'YES', 'NO') AS `null`, \
                multiIf(is_in_primary_key, 'PRI SOR', is_in_sorting_key, 'SOR', '') AS key, \
                if(default_kind IN ('', 'EPHEMERAL'), NULL, default_expression) AS `default`, '' AS extra%s \
                FROM system.columns WHERE database = %s AND table = %s AND %s ORDER BY field\
                """.formatted(
                        show.full() ? ", NULL AS collation, comment, '' AS privileges" : "",
                        SqlQuoting.string(name.requireDatabase()),
                        SqlQuoting.string(name.table()),
                        test(show.filter())));
    }

    private Plan describe(FromSource source) {
        List<ColumnDeclaration> columns = source instanceof NamedSource named
                        && !InformationSchema.holds(named.name().in(context.currentDatabase()), context.catalog())
                ? table(named.name()).columns()
                : Analyzer.columnsOf(source, context);
        return DescribeResult.of(columns, context.settings());
    }

    private Table table(TableName given) {
        TableName name = context.resolve(given);
        return Database.SYSTEM.equals(name.database())
                        && context.catalog().find(name).isEmpty()
                ? context.tables().systemTables().table(name).asTable()
                : context.catalog().table(name);
    }

    private Plan select(String query) {
        return plan((ReadStatement) Parser.statement(query).statement());
    }

    private static String test(@Nullable NameFilter filter) {
        return filter == null ? "1" : filter.function() + "(name, " + SqlQuoting.string(filter.pattern()) + ")";
    }

    private static Plan truth(boolean truth) {
        return value("result", new Constant(UINT8, truth ? 1L : 0L));
    }

    private static Plan value(String name, Constant value) {
        return Plan.of(Plan.oneRow(), List.of(name), List.of(value));
    }
}
