package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Alteration.AddColumns;
import dev.penstock.internal.sql.syntax.Alteration.AddConstraint;
import dev.penstock.internal.sql.syntax.Alteration.AddIndex;
import dev.penstock.internal.sql.syntax.Alteration.ChangeIndex;
import dev.penstock.internal.sql.syntax.Alteration.ClearColumn;
import dev.penstock.internal.sql.syntax.Alteration.ColumnPosition;
import dev.penstock.internal.sql.syntax.Alteration.CommentColumn;
import dev.penstock.internal.sql.syntax.Alteration.DeleteRows;
import dev.penstock.internal.sql.syntax.Alteration.DropColumn;
import dev.penstock.internal.sql.syntax.Alteration.DropConstraint;
import dev.penstock.internal.sql.syntax.Alteration.DropIndex;
import dev.penstock.internal.sql.syntax.Alteration.MaterializeColumn;
import dev.penstock.internal.sql.syntax.Alteration.MaterializeTtl;
import dev.penstock.internal.sql.syntax.Alteration.ModifyColumn;
import dev.penstock.internal.sql.syntax.Alteration.ModifyComment;
import dev.penstock.internal.sql.syntax.Alteration.ModifyOrder;
import dev.penstock.internal.sql.syntax.Alteration.ModifyQuery;
import dev.penstock.internal.sql.syntax.Alteration.ModifySettings;
import dev.penstock.internal.sql.syntax.Alteration.ModifyTtl;
import dev.penstock.internal.sql.syntax.Alteration.PartAction;
import dev.penstock.internal.sql.syntax.Alteration.PartitionCommand;
import dev.penstock.internal.sql.syntax.Alteration.RemoveProperty;
import dev.penstock.internal.sql.syntax.Alteration.RenameColumn;
import dev.penstock.internal.sql.syntax.Alteration.ResetSettings;
import dev.penstock.internal.sql.syntax.Alteration.UpdateRows;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.SqlSecurity;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Alter;
import dev.penstock.internal.sql.syntax.Statement.Optimize;
import dev.penstock.internal.sql.syntax.Statement.Truncate;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.spi.SqlQuoting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads ALTER TABLE, and the statements that are short for one of its commands. */
final class AlterParser {
    private static final Alteration.Parts ALL = new Alteration.Parts.All();
    /** For the commands about what Penstock does not keep: statistics of columns, and masks of deleted rows. */
    private static final Alteration NO_CHANGE = new ModifySettings(SettingsClause.NONE);

    private final TokenStream tokens;
    private final QueryParser queries;
    private final ExpressionParser expressions;
    private final ColumnParser elements;

    AlterParser(TokenStream tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
        this.expressions = queries.expressions();
        this.elements = new ColumnParser(tokens, expressions);
    }

    Statement alter() {
        boolean isTemporary = tokens.acceptTemporary();
        if (!tokens.accept("TABLE")) {
            throw tokens.unknownAfter("ALTER", "TABLE");
        }
        TableName table = isTemporary ? tokens.tableName(true) : table();
        List<Alteration> commands = tokens.commaSeparated(() -> tokens.maybeParenthesized(this::command));
        SourcePosition place = tokens.place();
        return tokens.accept("CASCADE")
                ? new Statement.CascadeColumns(
                        table,
                        commands.stream()
                                .map(command -> requireCascading(command, place))
                                .toList())
                : new Alter(table, commands);
    }

    private static AddColumns requireCascading(Alteration command, SourcePosition place) {
        if (command instanceof AddColumns add
                && add.placement().equals(new ColumnPosition(false, null))
                && add.columns().stream().allMatch(column -> column.computed() == null && column.ttl() == null)) {
            return add;
        }
        throw place.error(
                NOT_IMPLEMENTED, "CASCADE is supported only for ADD COLUMN, with no default, TTL or position");
    }

    Statement deleteFrom() {
        tokens.expect("FROM");
        return new Alter(table(), List.of(delete()));
    }

    Statement updateSet() {
        TableName table = table();
        tokens.expect("SET");
        return new Alter(table, List.of(update()));
    }

    Statement createOrDropIndex() {
        boolean drops = tokens.next().is("DROP");
        tokens.refuseAfter("CREATE ", "UNIQUE INDEX");
        tokens.expect("INDEX");
        boolean lenient = tokens.accept(drops ? "IF EXISTS" : "IF NOT EXISTS");
        String name = tokens.name();
        tokens.expect("ON");
        TableName table = table();
        if (drops) {
            return new Alter(table, List.of(new DropIndex(name, lenient)));
        }
        Expression expression = expressions.expression();
        if (!tokens.at("TYPE")) {
            throw tokens.place().error(INCORRECT_QUERY, "CREATE INDEX needs a type, such as TYPE minmax");
        }
        return new Alter(
                table,
                List.of(new AddIndex(elements.index(name, expression), new ColumnPosition(false, null), lenient)));
    }

    Statement truncate() {
        tokens.refuse("DATABASE", "ALL TABLES");
        boolean isTemporary = tokens.acceptTemporary();
        tokens.accept("TABLE");
        boolean lenient = tokens.accept("IF EXISTS");
        Statement truncate = new Truncate(isTemporary ? tokens.tableName(true) : table(), lenient);
        tokens.acceptAny("SYNC", "NO DELAY");
        return truncate;
    }

    Statement optimize() {
        tokens.expect("TABLE");
        TableName table = table();
        Alteration.Parts parts = tokens.at("PARTITION") ? parts() : ALL;
        boolean isFinal = tokens.acceptAny("FINAL", "FORCE");
        List<Expression> distinctBy = null;
        if (tokens.accept("DEDUPLICATE")) {
            distinctBy = tokens.accept("BY") ? tokens.commaSeparated(expressions::item) : List.of();
        }
        return new Optimize(table, parts, isFinal, distinctBy, tokens.accept("CLEANUP"));
    }

    private TableName table() {
        TableName table = tokens.tableName();
        tokens.acceptCluster();
        return table;
    }

    private Alteration command() {
        SourcePosition place = tokens.place();
        String verb = tokens.name().toUpperCase(Locale.ROOT);
        if (tokens.at("PARTITION") || tokens.at("PART") || tokens.at("DETACHED")) {
            return ofParts(verb, place);
        }
        if (verb.equals("DELETE") || verb.equals("UPDATE")) {
            return verb.equals("DELETE") ? delete() : update();
        }
        String command = tokens.peek().isName() ? verb + " " + tokens.name().toUpperCase(Locale.ROOT) : verb;
        boolean lenient = tokens.accept(verb.equals("ADD") ? "IF NOT EXISTS" : "IF EXISTS");
        return switch (command) {
            case "ADD COLUMN" -> new AddColumns(elements.columns(), placement(), lenient);
            case "DROP COLUMN" -> new DropColumn(tokens.dottedName(), lenient);
            case "RENAME COLUMN" ->
                new RenameColumn(tokens.dottedName(), after("TO").dottedName(), lenient);
            case "MODIFY COLUMN", "ALTER COLUMN" -> modifyColumn(lenient);
            case "COMMENT COLUMN" -> new CommentColumn(tokens.dottedName(), tokens.string(), lenient);
            case "MATERIALIZE COLUMN" -> new MaterializeColumn(tokens.dottedName(), inPartition());
            case "CLEAR COLUMN" -> new ClearColumn(tokens.dottedName(), inPartition());
            case "ADD INDEX" -> new AddIndex(elements.index(), placement(), lenient);
            case "DROP INDEX" -> new DropIndex(tokens.name(), lenient);
            case "MATERIALIZE INDEX" -> new ChangeIndex(tokens.name(), true, inPartition(), lenient);
            case "CLEAR INDEX" -> new ChangeIndex(tokens.name(), false, inPartition(), lenient);
            case "ADD PROJECTION" ->
                new Alteration.AddProjection(new ProjectionParser(tokens, queries).projection(), placement(), lenient);
            case "DROP PROJECTION" -> new Alteration.DropProjection(tokens.name(), lenient);
            case "MATERIALIZE PROJECTION", "CLEAR PROJECTION" ->
                new Alteration.ChangeProjection(tokens.name(), verb.equals("MATERIALIZE"), inPartition());
            case "ADD CONSTRAINT" -> new AddConstraint(elements.constraint(), lenient);
            case "DROP CONSTRAINT" -> new DropConstraint(tokens.name(), lenient);
            case "MODIFY COMMENT" -> new ModifyComment(tokens.string());
            case "MODIFY SETTING" -> new ModifySettings(queries.assignments());
            case "RESET SETTING" -> new ResetSettings(tokens.commaSeparated(tokens::name));
            case "MODIFY ORDER" -> {
                tokens.expect("BY");
                yield new ModifyOrder(elements.sortingKey());
            }
            case "ADD STATISTICS",
                    "MODIFY STATISTICS",
                    "DROP STATISTICS",
                    "CLEAR STATISTICS",
                    "MATERIALIZE STATISTICS" -> {
                tokens.commaSeparated(tokens::dottedName);
                if (tokens.accept("TYPE")) {
                    tokens.commaSeparated(tokens::name);
                }
                yield NO_CHANGE;
            }
            case "APPLY DELETED" -> {
                tokens.expect("MASK");
                inPartition();
                yield NO_CHANGE;
            }
            case "MODIFY SAMPLE" -> new Alteration.ModifySampleBy(expressions.after("BY"));
            case "REMOVE SAMPLE" -> {
                tokens.expect("BY");
                yield new Alteration.ModifySampleBy(null);
            }
            case "MODIFY TTL" -> new ModifyTtl(elements.ttl());
            case "REMOVE TTL" -> new ModifyTtl(List.of());
            case "MATERIALIZE TTL" -> new MaterializeTtl(inPartition());
            case "MODIFY REFRESH" -> new Alteration.ModifyRefresh(new RefreshParser(tokens, queries).refresh());
            case "MODIFY SQL", "MODIFY DEFINER" -> modifySecurity(command.endsWith("SQL"));
            case "MODIFY QUERY" -> new ModifyQuery(queries.query());
            default -> throw unsupported(command, place);
        };
    }

    private Alteration modifySecurity(boolean isAfterSql) {
        if (isAfterSql && tokens.accept("SECURITY NONE")) {
            return new Alteration.ModifySecurity(new SqlSecurity(SqlSecurity.Rights.NONE, null));
        }
        if (isAfterSql) {
            tokens.refuseAfter("MODIFY SQL ", "SECURITY INVOKER");
            tokens.expect("SECURITY DEFINER");
        }
        boolean isNamed = !isAfterSql || tokens.accept("DEFINER");
        tokens.accept("=");
        String definer = isNamed && !tokens.accept("CURRENT_USER") ? AccessParser.name(tokens) : null;
        tokens.accept("SQL SECURITY DEFINER");
        return new Alteration.ModifySecurity(new SqlSecurity(SqlSecurity.Rights.DEFINER, definer));
    }

    private Alteration modifyColumn(boolean lenient) {
        String name = tokens.dottedName();
        tokens.refuse("MODIFY SETTING", "RESET SETTING");
        if (tokens.accept("REMOVE")) {
            return tokens.acceptOneOf("DEFAULT", "MATERIALIZED", "ALIAS", "CODEC", "COMMENT", "TTL")
                    .map(property -> new RemoveProperty(name, property, lenient))
                    .orElseThrow(() -> tokens.expected("DEFAULT, MATERIALIZED, ALIAS, CODEC, COMMENT or TTL"));
        }
        tokens.accept("TYPE");
        return new ModifyColumn(elements.column(name), placement(), lenient);
    }

    private ColumnPosition placement() {
        return new ColumnPosition(tokens.accept("FIRST"), tokens.accept("AFTER") ? tokens.dottedName() : null);
    }

    private Alteration delete() {
        return new DeleteRows(inPartition(), expressions.after("WHERE"));
    }

    private Alteration update() {
        Map<String, Expression> values = new LinkedHashMap<>();
        do {
            SourcePosition place = tokens.place();
            String name = tokens.dottedName();
            if (values.put(name, expressions.after("=")) != null) {
                throw place.error(SYNTAX_ERROR, "Column " + SqlQuoting.name(name) + " is assigned twice");
            }
        } while (tokens.accept(","));
        return new UpdateRows(values, inPartition(), expressions.after("WHERE"));
    }

    private Alteration ofParts(String verb, SourcePosition place) {
        boolean detached = verb.equals("DROP") && tokens.accept("DETACHED");
        Alteration.Parts parts = parts();
        for (TtlAction.Destination destination : TtlAction.Destination.values()) {
            if (verb.equals("MOVE") && tokens.accept("TO " + destination)) {
                return new Alteration.MoveToDisk(parts, new TtlAction.Move(destination, tokens.string(), false));
            }
        }
        return switch (verb) {
            case "DROP" -> new PartitionCommand(detached ? PartAction.DROP_DETACHED : PartAction.DROP, parts, null);
            case "DETACH" -> new PartitionCommand(PartAction.DETACH, parts, null);
            case "ATTACH" ->
                tokens.accept("FROM")
                        ? new PartitionCommand(PartAction.ATTACH_FROM, parts, tokens.tableName())
                        : new PartitionCommand(PartAction.ATTACH, parts, null);
            case "REPLACE" ->
                new PartitionCommand(PartAction.REPLACE, parts, after("FROM").tableName());
            case "MOVE" ->
                new PartitionCommand(PartAction.MOVE, parts, after("TO TABLE").tableName());
            default -> throw unsupported(verb + " PARTITION", place);
        };
    }

    private Alteration.Parts inPartition() {
        return tokens.accept("IN") ? parts() : ALL;
    }

    private Alteration.Parts parts() {
        if (tokens.accept("PART")) {
            return new Alteration.Parts.Named(tokens.string());
        }
        return partition(tokens, expressions);
    }

    static Alteration.Parts partition(TokenStream tokens, ExpressionParser expressions) {
        tokens.expect("PARTITION");
        if (tokens.accept("ALL")) {
            return ALL;
        }
        return tokens.accept("ID")
                ? new Alteration.Parts.OfId(tokens.string())
                : new Alteration.Parts.OfValue(expressions.expression());
    }

    private TokenStream after(String phrase) {
        tokens.expect(phrase);
        return tokens;
    }

    private static PenstockException unsupported(String command, SourcePosition place) {
        return place.error(NOT_IMPLEMENTED, "ALTER TABLE " + command + " is not supported");
    }
}
