package dev.penstock.internal.parse;

import static dev.penstock.internal.error.ErrorCode.UNKNOWN_DATABASE_ENGINE;

import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.ColumnDeclaration.Computed;
import dev.penstock.internal.syntax.ColumnDeclaration.Role;
import dev.penstock.internal.syntax.Definition;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.Definition.ViewDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.Statement.Create;
import dev.penstock.internal.syntax.Statement.CreateDatabase;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.type.NullableType;
import dev.penstock.internal.type.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what follows CREATE. */
final class CreateParser {
    private final Tokens tokens;
    private final QueryParser queries;
    private final ExpressionParser expressions;

    CreateParser(Tokens tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
        this.expressions = queries.expressions();
    }

    Statement create() {
        if (tokens.accept("DATABASE")) {
            return database();
        }
        boolean isView = tokens.accept("MATERIALIZED VIEW");
        if (!isView && !tokens.accept("TABLE")) {
            throw tokens.peek().isName()
                    ? tokens.unsupported("CREATE "
                            + (tokens.at("OR REPLACE")
                                    ? "OR REPLACE"
                                    : tokens.peek().text()))
                    : tokens.expected("DATABASE, TABLE or MATERIALIZED VIEW");
        }
        boolean ifNotExists = tokens.accept("IF NOT EXISTS");
        TableName name = tokens.tableName();
        tokens.refuse("ON CLUSTER", "UUID", "REFRESH");
        return new Create(name, ifNotExists, isView ? view() : table());
    }

    private Statement database() {
        boolean ifNotExists = tokens.accept("IF NOT EXISTS");
        String name = tokens.name();
        tokens.refuse("ON CLUSTER");
        if (tokens.accept("ENGINE")) {
            tokens.accept("=");
            if (!tokens.acceptAny("Atomic", "Ordinary")) {
                throw tokens.place()
                        .error(UNKNOWN_DATABASE_ENGINE, "This database engine is not supported. Use Atomic");
            }
            tokens.accept("( )");
        }
        return new CreateDatabase(name, ifNotExists, comment());
    }

    private Definition table() {
        List<ColumnDeclaration> columns = columns();
        EngineClause engine = engine();
        String comment = comment();
        if (tokens.at("AS") || tokens.at("EMPTY AS")) {
            throw tokens.unsupported("CREATE TABLE AS");
        }
        if (columns.isEmpty()) {
            throw tokens.expected("a list of columns");
        }
        return new TableDefinition(columns, engine, comment);
    }

    private Definition view() {
        TableName target = tokens.accept("TO") ? tokens.tableName() : null;
        List<ColumnDeclaration> columns = columns();
        EngineClause engine = target == null ? engine() : null;
        tokens.refuse("POPULATE", "DEFINER", "SQL SECURITY");
        tokens.expect("AS");
        return new ViewDefinition(columns, target, engine, queries.query(), comment());
    }

    private List<ColumnDeclaration> columns() {
        return tokens.accept("(") ? tokens.until(")", this::column) : List.of();
    }

    private ColumnDeclaration column() {
        tokens.refuse("INDEX", "CONSTRAINT", "PROJECTION", "PRIMARY KEY");
        String name = tokens.dottedName();
        boolean typeless = Arrays.stream(Role.values()).anyMatch(role -> tokens.at(role.name()));
        Type type = typeless ? null : new TypeParser(tokens).type();
        if (type != null && !tokens.accept("NOT NULL") && tokens.accept("NULL")) {
            type = new NullableType(type);
        }
        Computed computed = null;
        for (Role role : Role.values()) {
            if (computed == null && tokens.accept(role.name())) {
                computed = new Computed(role, expressions.expression());
            }
        }
        String comment = comment();
        List<Expression> codecs = tokens.accept("CODEC (") ? tokens.until(")", expressions::expression) : List.of();
        tokens.refuse("EPHEMERAL", "TTL", "PRIMARY KEY");
        return new ColumnDeclaration(name, type, computed, comment, codecs);
    }

    private EngineClause engine() {
        String name = "MergeTree";
        List<Expression> arguments = List.of();
        if (tokens.accept("ENGINE")) {
            tokens.accept("=");
            name = tokens.name();
            arguments = tokens.accept("(") ? tokens.until(")", expressions::expression) : List.of();
        }
        Map<String, Expression> keys = new HashMap<>();
        for (String clause = keyClause(keys); clause != null; clause = keyClause(keys)) {
            keys.put(clause, expressions.expression());
        }
        tokens.refuse("SAMPLE BY", "TTL", "DESC");
        return new EngineClause(
                name,
                arguments,
                keys.get("PARTITION BY"),
                keys.get("PRIMARY KEY"),
                keys.get("ORDER BY"),
                queries.settings());
    }

    /** The key clauses come in any order, each once. */
    private @Nullable String keyClause(Map<String, Expression> seen) {
        return Stream.of("PARTITION BY", "PRIMARY KEY", "ORDER BY")
                .filter(clause -> !seen.containsKey(clause) && tokens.accept(clause))
                .findFirst()
                .orElse(null);
    }

    private String comment() {
        return tokens.accept("COMMENT") ? tokens.string() : "";
    }
}
