package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.Operator;
import dev.penstock.internal.sql.syntax.ParsedStatement;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Action;
import dev.penstock.internal.sql.syntax.Statement.ChangeDatabase;
import dev.penstock.internal.sql.syntax.Statement.ChangeTable;
import dev.penstock.internal.sql.syntax.Statement.Describe;
import dev.penstock.internal.sql.syntax.Statement.ExistsDatabase;
import dev.penstock.internal.sql.syntax.Statement.ExistsTable;
import dev.penstock.internal.sql.syntax.Statement.Explain;
import dev.penstock.internal.sql.syntax.Statement.IfExists;
import dev.penstock.internal.sql.syntax.Statement.InsertData;
import dev.penstock.internal.sql.syntax.Statement.InsertSelect;
import dev.penstock.internal.sql.syntax.Statement.KillQuery;
import dev.penstock.internal.sql.syntax.Statement.NameFilter;
import dev.penstock.internal.sql.syntax.Statement.ObjectKind;
import dev.penstock.internal.sql.syntax.Statement.Rename;
import dev.penstock.internal.sql.syntax.Statement.Renaming;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import dev.penstock.internal.sql.syntax.Statement.ShowColumns;
import dev.penstock.internal.sql.syntax.Statement.ShowCreateDatabase;
import dev.penstock.internal.sql.syntax.Statement.ShowCreateTable;
import dev.penstock.internal.sql.syntax.Statement.ShowDatabases;
import dev.penstock.internal.sql.syntax.Statement.ShowDictionaries;
import dev.penstock.internal.sql.syntax.Statement.ShowTables;
import dev.penstock.internal.sql.syntax.Statement.Use;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one statement, by its first word. */
final class StatementParser {
    private static final List<String> FIRST_WORDS = List.of(
            "SELECT",
            "WITH",
            "INSERT",
            "CREATE",
            "ALTER",
            "RENAME",
            "EXCHANGE",
            "TRUNCATE",
            "DELETE",
            "UPDATE",
            "DROP",
            "DETACH",
            "ATTACH",
            "SHOW",
            "DESCRIBE",
            "EXISTS",
            "EXPLAIN",
            "SET",
            "USE",
            "OPTIMIZE",
            "KILL",
            "GRANT",
            "REVOKE",
            "BACKUP",
            "RESTORE",
            "SYSTEM");

    private final TokenStream tokens;
    private final QueryParser queries;
    private final CreateParser creates;

    StatementParser(TokenStream tokens) {
        this.tokens = tokens;
        this.queries = new QueryParser(tokens);
        this.creates = new CreateParser(tokens, queries);
    }

    ParsedStatement parse() {
        if (tokens.accept("INSERT INTO")) {
            return insert();
        }
        return finish(statement(), SettingsClause.NONE);
    }

    private ParsedStatement finish(Statement statement, SettingsClause earlier) {
        SettingsClause settings = earlier.then(queries.settings());
        String format = tokens.accept("FORMAT") ? tokens.name() : null;
        settings = settings.then(queries.settings());
        if (tokens.accept(";") && tokens.peek().isName()) {
            throw tokens.place()
                    .error(SYNTAX_ERROR, "Syntax error: multi-statements are not allowed. Send each on its own");
        }
        tokens.accept(";");
        tokens.expectEnd();
        return new ParsedStatement(statement, tokens.cluster(), format, settings);
    }

    private Statement statement() {
        if (queries.atQuery()) {
            return new SelectStatement(queries.query());
        }
        Optional<Statement> access = new AccessParser(tokens, queries.expressions()).statement();
        if (access.isPresent()) {
            return access.get();
        }
        for (Statement.CollectionAction action : Statement.CollectionAction.values()) {
            if (tokens.accept(action + " NAMED COLLECTION")) {
                return new CollectionParser(tokens).collection(action);
            }
        }
        if (tokens.at("CREATE INDEX") || tokens.at("CREATE UNIQUE INDEX") || tokens.at("DROP INDEX")) {
            return new AlterParser(tokens, queries).createOrDropIndex();
        }
        tokens.refuse("CHECK", "UNDROP", "BEGIN");

        PenstockException unknown =
                tokens.expected("a statement" + Suggestions.hint(tokens.peek().text(), FIRST_WORDS));
        String word =
                tokens.peek().form() == Token.Form.WORD ? tokens.next().text().toUpperCase(Locale.ROOT) : "";
        return switch (word) {
            case "CREATE" -> withFurtherCreates(creates.create());
            case "DROP", "DETACH", "ATTACH" -> change(Action.valueOf(word));
            case "REPLACE" -> creates.create(IfExists.REPLACE);
            case "ALTER" -> new AlterParser(tokens, queries).alter();
            case "DELETE" -> new AlterParser(tokens, queries).deleteFrom();
            case "UPDATE" -> new AlterParser(tokens, queries).updateSet();
            case "TRUNCATE" -> new AlterParser(tokens, queries).truncate();
            case "RENAME", "EXCHANGE" -> rename(word.equals("EXCHANGE"));
            case "SHOW" -> show();
            case "EXPLAIN" -> explain();
            case "DESCRIBE", "DESC" -> describe();
            case "EXISTS" -> tokens.accept("DATABASE") ? new ExistsDatabase(tokens.name()) : existsTable();
            case "SET" -> queries.set();
            case "USE" -> use();
            case "OPTIMIZE" -> new AlterParser(tokens, queries).optimize();
            case "KILL" -> kill();
            case "BACKUP", "RESTORE" -> new BackupParser(tokens, queries.expressions(), word).parse();
            case "SYSTEM" -> new SystemParser(tokens, queries.expressions()).system();
            default -> throw unknown;
        };
    }

    private Statement withFurtherCreates(Statement first) {
        if (!tokens.at("PARALLEL WITH CREATE")) {
            return first;
        }
        String cluster = tokens.cluster();
        List<Statement.Create> all = new ArrayList<>(List.of(requireJoinable(first)));
        while (tokens.accept("PARALLEL WITH CREATE")) {
            SourcePosition place = tokens.place();
            tokens.beginNextStatement();
            all.add(requireJoinable(new CreateParser(tokens, queries).create()));
            if (!Objects.equals(cluster, tokens.cluster())) {
                throw place.error(
                        INCORRECT_QUERY, "Give the same ON CLUSTER to all statements of a PARALLEL WITH, or to none");
            }
        }
        return new Statement.CreateTogether(all);
    }

    private Statement.Create requireJoinable(Statement statement) {
        if (statement instanceof Statement.Create create
                && create.origin() == null
                && !create.populates()
                && !TableName.TEMPORARY.equals(create.name().database())
                && !(create.definition() instanceof Definition.DictionaryDefinition)) {
            return create;
        }
        throw tokens.unsupported(
                "PARALLEL WITH of anything but permanent tables and views, without POPULATE or a table's AS,");
    }

    /** Takes no token after the format's name, because the data starts there. */
    private ParsedStatement insert() {
        tokens.accept("TABLE");
        Statement.InsertTarget target =
                tokens.accept("FUNCTION") ? intoFunction() : new Statement.IntoTable(tokens.tableName());
        boolean hasNoNames = tokens.accept("( * )") || queries.atSubquery();
        List<String> columns = hasNoNames ? List.of() : tokens.optionalList(tokens::dottedName);
        tokens.refuse("FROM INFILE");
        SettingsClause settings = queries.settings();
        if (queries.atQuery()) {
            Query query = queries.query();
            List<Field> fields = queries.inputFields();
            if (fields.isEmpty()) {
                return finish(new InsertSelect(target, columns, query), settings);
            }
            tokens.expect("FORMAT");
            Statement.InputQuery input = new Statement.InputQuery(query, fields);
            return new ParsedStatement(
                    new InsertData(target, columns, input, tokens.name(), tokens.endOfPrevious()),
                    null,
                    null,
                    settings);
        }
        String format = "Values";
        if (tokens.accept("FORMAT")) {
            format = tokens.name();
        } else if (!tokens.accept("VALUES")) {
            throw tokens.expected("VALUES, FORMAT or SELECT");
        }
        return new ParsedStatement(
                new InsertData(target, columns, null, format, tokens.endOfPrevious()), null, null, settings);
    }

    private Statement.InsertTarget intoFunction() {
        SourcePosition place = tokens.place();
        String name = tokens.name();
        tokens.expect("(");
        return new Statement.IntoFunction(
                new Expression.FunctionCall(
                        name, List.of(), tokens.listUntil(")", queries.expressions()::expression), place),
                queries.expressions().optionalAfter("PARTITION BY"));
    }

    private Statement change(Action action) {
        if (action == Action.DROP && tokens.accept("FUNCTION")) {
            return new UserFunctionParser(tokens, queries.expressions()).drop();
        }
        boolean isTemporary = action == Action.DROP && tokens.acceptTemporary();
        boolean isDatabase = tokens.accept("DATABASE");
        ObjectKind subject = isDatabase
                ? ObjectKind.TABLE
                : subject()
                        .orElseThrow(() -> tokens.unknownAfter(action.name(), "DATABASE, TABLE, VIEW or DICTIONARY"));
        boolean lenient = tokens.accept(action == Action.ATTACH ? "IF NOT EXISTS" : "IF EXISTS");
        tokens.refuse("IF EMPTY");
        Statement statement = isDatabase
                ? new ChangeDatabase(action, tokens.name(), lenient)
                : new ChangeTable(action, tokens.commaSeparated(() -> tokens.tableName(isTemporary)), subject, lenient);
        tokens.acceptCluster();
        // These modifiers are ignored: every change is durable and complete when the statement returns.
        tokens.accept("PERMANENTLY");
        tokens.acceptAny("SYNC", "NO DELAY");
        return statement;
    }

    private Optional<ObjectKind> subject() {
        return tokens.accept("MATERIALIZED VIEW")
                ? Optional.of(ObjectKind.VIEW)
                : tokens.acceptOneOf(ObjectKind.values());
    }

    private Statement rename(boolean exchanges) {
        tokens.refuseAfter("RENAME ", "DATABASE");
        if (!tokens.acceptAny("TABLE", "TABLES", "DICTIONARY", "DICTIONARIES")) {
            throw tokens.expected(exchanges ? "TABLES" : "TABLE");
        }
        List<Renaming> pairs = tokens.commaSeparated(() -> {
            boolean lenient = !exchanges && tokens.accept("IF EXISTS");
            TableName from = tokens.tableName();
            tokens.expect(exchanges ? "AND" : "TO");
            return new Renaming(from, tokens.tableName(), lenient);
        });
        tokens.acceptCluster();
        return new Rename(pairs, exchanges);
    }

    private Statement use() {
        if (tokens.peek(1).isName()) {
            tokens.accept("DATABASE");
        }
        return new Use(tokens.name());
    }

    private Statement kill() {
        tokens.refuse("TRANSACTION");
        boolean ofMutations = tokens.accept("MUTATION");
        if (!ofMutations) {
            tokens.expect("QUERY");
        }
        if (tokens.at("ON CLUSTER")) {
            throw tokens.place()
                    .error(
                            NOT_IMPLEMENTED,
                            "KILL ON CLUSTER is not supported. Leave out ON CLUSTER: KILL through any node ends a statement that was given ON CLUSTER on all of them");
        }
        Expression where = queries.expressions().after("WHERE");
        return new KillQuery(
                ofMutations, where, tokens.acceptOneOf(KillQuery.Mode.values()).orElse(KillQuery.Mode.ASYNC));
    }

    private Statement show() {
        if (tokens.accept("PROCESSLIST")) {
            return Parser.statement("SELECT * FROM system.processes ORDER BY elapsed DESC")
                    .statement();
        }
        if (tokens.accept("DATABASES")) {
            return new ShowDatabases(nameFilter());
        }
        if (tokens.accept("CLUSTERS")) {
            return Parser.statement("SELECT DISTINCT cluster FROM system.clusters")
                    .statement();
        }
        if (tokens.accept("TEMPORARY TABLES")) {
            return new Statement.ShowTemporaryTables();
        }
        if (tokens.acceptAny("CREATE TEMPORARY TABLE", "TEMPORARY TABLE")
                || (tokens.peek(2).isName() && tokens.accept("CREATE TEMPORARY"))) {
            return new ShowCreateTable(tokens.tableName(true));
        }
        boolean full = tokens.accept("FULL");
        if (tokens.accept("TABLES")) {
            return new ShowTables(fromDatabase(), full, nameFilter());
        }
        if (tokens.accept("DICTIONARIES")) {
            return new ShowDictionaries(fromDatabase(), nameFilter());
        }
        if (tokens.acceptAny("COLUMNS FROM", "COLUMNS IN", "FIELDS FROM", "FIELDS IN")) {
            TableName table = tokens.tableName();
            String database = fromDatabase();
            return new ShowColumns(database == null ? table : table.in(database), full, nameFilter());
        }
        if (tokens.accept("CREATE DATABASE")) {
            return new ShowCreateDatabase(tokens.name());
        }
        if (tokens.acceptAny(
                "CREATE TABLE", "CREATE VIEW", "CREATE MATERIALIZED VIEW", "CREATE DICTIONARY", "CREATE", "TABLE")) {
            return new ShowCreateTable(tokens.tableName());
        }
        throw tokens.unknownAfter("SHOW", "DATABASES, TABLES or CREATE");
    }

    private @Nullable String fromDatabase() {
        return tokens.acceptAny("FROM", "IN") ? tokens.name() : null;
    }

    private @Nullable NameFilter nameFilter() {
        for (Operator operator : List.of(Operator.LIKE, Operator.NOT_LIKE, Operator.ILIKE, Operator.NOT_ILIKE)) {
            if (tokens.accept(operator.spelling())) {
                return new NameFilter(operator.function(), tokens.string());
            }
        }
        return null;
    }

    private Statement explain() {
        tokens.refuseAfter(
                "EXPLAIN ",
                "AST",
                "QUERY TREE",
                "PIPELINE",
                "ESTIMATE",
                "ANALYZE",
                "TABLE OVERRIDE",
                "INSERT",
                "CREATE");
        boolean showsSyntax = !tokens.accept("PLAN") && tokens.accept("SYNTAX");
        SourcePosition place = tokens.place();
        if (tokens.peek(1).is("=")) {
            // The options that are accepted change nothing, because the output always includes what they ask for.
            for (String option : queries.assignments().values().keySet()) {
                if (!option.equals("indexes") && !option.equals("description")) {
                    throw place.error(
                            NOT_IMPLEMENTED, "Option " + SqlQuoting.name(option) + " of EXPLAIN is not supported");
                }
            }
        }
        return new Explain(queries.query(), showsSyntax);
    }

    private Statement describe() {
        tokens.accept("TABLE");
        return new Describe(queries.atQuery() ? new FromSource.QuerySource(queries.query(), null) : queries.source());
    }

    private Statement existsTable() {
        boolean isTemporary = tokens.acceptTemporary();
        ObjectKind subject = subject().orElse(ObjectKind.TABLE);
        return new ExistsTable(tokens.tableName(isTemporary), subject);
    }
}
