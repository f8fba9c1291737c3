package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;
import static dev.penstock.spi.ErrorCode.UNKNOWN_DATABASE_ENGINE;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.Constraint;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.FromSource.QuerySource;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.sql.syntax.Refresh;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.SqlSecurity;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.Statement.CreateDatabase;
import dev.penstock.internal.sql.syntax.Statement.IfExists;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads what follows CREATE. */
final class CreateParser {
    private final TokenStream tokens;
    private final QueryParser queries;
    private final ExpressionParser expressions;
    private final ColumnParser elements;
    private final List<ColumnDeclaration> columns = new ArrayList<>();
    private final List<SkipIndex> indexes = new ArrayList<>();
    private final List<Constraint> constraints = new ArrayList<>();
    private final List<ProjectionDeclaration> projections = new ArrayList<>();
    private final List<Expression> keyColumns = new ArrayList<>();
    private final Map<String, Expression> keys = new HashMap<>();

    private @Nullable SqlSecurity security;

    CreateParser(TokenStream tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
        this.expressions = queries.expressions();
        this.elements = new ColumnParser(tokens, expressions);
    }

    Statement create() {
        return tokens.accept("DATABASE")
                ? database()
                : create(tokens.accept("OR REPLACE") ? IfExists.REPLACE : IfExists.FAIL);
    }

    Statement create(IfExists given) {
        if (tokens.accept("FUNCTION")) {
            return new UserFunctionParser(tokens, expressions).create(given);
        }
        if (tokens.accept("TEMPORARY TABLE")) {
            return temporaryTable(given == IfExists.FAIL && tokens.accept("IF NOT EXISTS") ? IfExists.KEEP : given);
        }
        tokens.refuse("TEMPORARY VIEW");
        readSecurity();
        if (security != null && !tokens.at("VIEW") && !tokens.at("MATERIALIZED VIEW")) {
            throw tokens.expected("VIEW or MATERIALIZED VIEW");
        }
        String kind = tokens.acceptOneOf("TABLE", "MATERIALIZED VIEW", "VIEW", "DICTIONARY")
                .orElseThrow(
                        () -> tokens.unknownAfter("CREATE", "DATABASE, TABLE, VIEW, MATERIALIZED VIEW or DICTIONARY"));
        IfExists ifExists = given == IfExists.FAIL && tokens.accept("IF NOT EXISTS") ? IfExists.KEEP : given;
        TableName name = tokens.tableName();
        tokens.acceptCluster();
        tokens.refuse("UUID", "CLONE");
        return switch (kind) {
            case "TABLE" -> table(name, ifExists);
            case "VIEW" -> new Create(name, ifExists, plainView(), null, false);
            case "DICTIONARY" ->
                new Create(name, ifExists, new DictionaryParser(tokens, queries).dictionary(), null, false);
            default -> materializedView(name, ifExists);
        };
    }

    private Statement database() {
        boolean ifNotExists = tokens.accept("IF NOT EXISTS");
        String name = tokens.name();
        tokens.acceptCluster();
        if (tokens.accept("ENGINE")) {
            tokens.accept("=");
            if (!tokens.acceptAny("Atomic", "Ordinary")) {
                throw tokens.place()
                        .error(UNKNOWN_DATABASE_ENGINE, "This database engine is not supported. Use Atomic");
            }
            tokens.accept("( )");
        }
        return new CreateDatabase(name, ifNotExists, elements.comment());
    }

    private Create temporaryTable(IfExists ifExists) {
        TableName name = tokens.tableName(true);
        if (tokens.at("ON CLUSTER")) {
            throw tokens.place()
                    .error(INCORRECT_QUERY, "A temporary table belongs to one session. Leave out ON CLUSTER");
        }
        return table(name, ifExists);
    }

    private Create table(TableName name, IfExists ifExists) {
        elementList();
        FromSource model = columns.isEmpty() ? model() : null;
        EngineClause engine = engine();
        String comment = elements.comment();
        model = model == null && columns.isEmpty() ? model() : model;
        boolean empty = tokens.accept("EMPTY AS");
        FromSource origin =
                model == null && (empty || tokens.accept("AS")) ? new QuerySource(queries.query(), null) : model;
        tokens.refuse("DATA", "SAMPLES", "TAGS", "METRICS");
        if (columns.isEmpty() && origin == null && engine.name().isEmpty()) {
            throw tokens.expected("a list of columns, or AS");
        }
        Definition definition = new TableDefinition(
                List.copyOf(columns),
                List.copyOf(indexes),
                List.copyOf(constraints),
                List.copyOf(projections),
                engine,
                comment.isEmpty() ? elements.comment() : comment);
        return new Create(name, ifExists, definition, origin, origin instanceof QuerySource && !empty);
    }

    /** {@code AS table}. */
    private @Nullable FromSource model() {
        if (tokens.at("AS SELECT") || tokens.at("AS WITH") || tokens.at("AS (") || !tokens.accept("AS")) {
            return null;
        }
        if (tokens.peek(1).is("(")) {
            throw tokens.place()
                    .error(
                            NOT_IMPLEMENTED,
                            "CREATE TABLE AS a table function is not supported. Copy its rows with AS SELECT * FROM");
        }
        SourcePosition place = tokens.place();
        return new NamedSource(tokens.tableName(), null, false, place);
    }

    private Statement materializedView(TableName name, IfExists ifExists) {
        Refresh refresh = tokens.accept("REFRESH") ? new RefreshParser(tokens, queries).refresh() : null;
        TableName target = tokens.accept("TO") ? tokens.tableName() : null;
        viewColumns();
        EngineClause engine = target == null ? engine() : null;
        if (refresh != null && tokens.at("POPULATE")) {
            throw tokens.place().error(SYNTAX_ERROR, "A view with REFRESH fills itself. Leave out POPULATE");
        }
        if (refresh != null && tokens.accept("EMPTY")) {
            refresh = refresh.startingEmpty();
        }
        boolean populates = tokens.accept("POPULATE");
        PlainViewDefinition view = viewQuery();
        if (security != null && security.rights() == SqlSecurity.Rights.INVOKER) {
            throw new PenstockException(
                    QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                    "A materialized view has no invoker. Use SQL SECURITY DEFINER or NONE");
        }
        return new Create(
                name,
                ifExists,
                new ViewDefinition(view.columns(), target, engine, view.query(), view.comment(), security, refresh),
                null,
                populates);
    }

    private Definition plainView() {
        viewColumns();
        tokens.keepPlaceholders();
        return viewQuery();
    }

    private void viewColumns() {
        elementList();
        if (!indexes.isEmpty() || !constraints.isEmpty() || !projections.isEmpty()) {
            throw PenstockException.unsupported("An index, a projection or a constraint in a view");
        }
    }

    /** DEFINER and SQL SECURITY come in either order, before the word VIEW or before the query. */
    private void readSecurity() {
        while (tokens.at("DEFINER") || tokens.at("SQL SECURITY")) {
            SqlSecurity.Rights rights = security == null ? SqlSecurity.Rights.DEFINER : security.rights();
            String definer = security == null ? null : security.definer();
            if (tokens.accept("DEFINER")) {
                tokens.accept("=");
                definer =
                        tokens.accept("CURRENT_USER") ? null : tokens.peek().isName() ? tokens.name() : tokens.string();
            } else {
                tokens.expect("SQL SECURITY");
                rights = tokens.acceptOneOf(SqlSecurity.Rights.values())
                        .orElseThrow(() -> tokens.expected("DEFINER, INVOKER or NONE"));
            }
            security = new SqlSecurity(rights, "".equals(definer) ? null : definer);
        }
    }

    private PlainViewDefinition viewQuery() {
        readSecurity();
        String comment = elements.comment();
        tokens.expect("AS");
        return new PlainViewDefinition(
                List.copyOf(columns), queries.query(), comment.isEmpty() ? elements.comment() : comment, security);
    }

    private void elementList() {
        tokens.optionalList(this::element).forEach(columns::addAll);
        if (!keyColumns.isEmpty()) {
            putKey(
                    "PRIMARY KEY",
                    FunctionCall.of("tuple", SourcePosition.NOWHERE, keyColumns.toArray(Expression[]::new)));
        }
    }

    /** Returns the columns that the element declares. */
    private List<ColumnDeclaration> element() {
        ProjectionParser projection = new ProjectionParser(tokens, queries);
        if (projection.atProjection()) {
            tokens.next();
            projections.add(projection.projection());
        } else if (tokens.accept("INDEX")) {
            indexes.add(elements.index());
        } else if (tokens.accept("CONSTRAINT")) {
            constraints.add(elements.constraint());
        } else if (tokens.accept("PRIMARY KEY")) {
            putKey("PRIMARY KEY", expressions.expression());
        } else {
            SourcePosition place = tokens.place();
            List<ColumnDeclaration> declared = elements.columns();
            if (tokens.accept("PRIMARY KEY")) {
                declared.forEach(column -> keyColumns.add(new Identifier(List.of(column.name()), place)));
            }
            return declared;
        }
        return List.of();
    }

    /** The engine has no name where the statement gives none. The clauses come in any order. */
    private EngineClause engine() {
        String name = "";
        List<Expression> arguments = List.of();
        if (tokens.accept("ENGINE")) {
            tokens.accept("=");
            name = tokens.name();
            arguments = tokens.optionalList(expressions::expression);
        }
        List<EngineClause.TtlRule> ttl = new ArrayList<>();
        SettingsClause settings = SettingsClause.NONE;
        while (true) {
            Optional<String> clause = tokens.acceptOneOf("PARTITION BY", "PRIMARY KEY", "ORDER BY", "SAMPLE BY");
            if (clause.isPresent()) {
                putKey(
                        clause.get(),
                        clause.get().matches("ORDER BY|PRIMARY KEY")
                                ? elements.sortingKey()
                                : expressions.expression());
            } else if (tokens.accept("TTL")) {
                ttl.addAll(elements.ttl());
            } else if (tokens.at("SETTINGS") && settings.isEmpty()) {
                settings = queries.settings();
            } else {
                return new EngineClause(
                        name,
                        arguments,
                        keys.get("PARTITION BY"),
                        keys.get("PRIMARY KEY"),
                        keys.get("ORDER BY"),
                        keys.get("SAMPLE BY"),
                        List.copyOf(ttl),
                        settings);
            }
        }
    }

    private void putKey(String clause, Expression key) {
        if (keys.put(clause, key) != null) {
            throw key.place().error(BAD_ARGUMENTS, clause + " is given twice");
        }
    }
}
