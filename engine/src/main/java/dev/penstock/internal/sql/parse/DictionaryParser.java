package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.INCORRECT_DICTIONARY_DEFINITION;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.AttributeOptions;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Definition.Lifetime;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SettingsClause;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads what follows the name in CREATE DICTIONARY. The parameters of its source and layout are checked by CREATE. */
final class DictionaryParser {
    private static final List<String> FLAGS = List.of("HIERARCHICAL", "BIDIRECTIONAL", "INJECTIVE", "IS_OBJECT_ID");

    /** Only strings are hidden in errors and logs, so these parameters must be strings. */
    private static final Set<String> SECRET_PARAMETERS = Set.of("URL", "VALUE");

    private final TokenStream tokens;
    private final QueryParser queries;
    private final Map<String, AttributeOptions> options = new LinkedHashMap<>();

    DictionaryParser(TokenStream tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
    }

    Definition dictionary() {
        tokens.expect("(");
        List<ColumnDeclaration> columns = tokens.listUntil(")", this::attribute);
        List<String> key = List.of();
        List<String> range = List.of();
        DictionaryClause source = null;
        DictionaryClause layout = null;
        Lifetime lifetime = null;
        SettingsClause settings = SettingsClause.NONE;
        while (true) {
            if (tokens.accept("PRIMARY KEY")) {
                key = tokens.accept("(") ? tokens.listUntil(")", tokens::name) : tokens.commaSeparated(tokens::name);
            } else if (tokens.accept("SOURCE")) {
                source = withoutLocalPassword(tokens.parenthesized(this::clause));
            } else if (tokens.accept("LAYOUT")) {
                layout = tokens.parenthesized(this::clause);
            } else if (tokens.accept("LIFETIME (")) {
                lifetime = lifetime();
            } else if (tokens.accept("RANGE")) {
                range = tokens.parenthesized(this::range);
            } else if (tokens.accept("SETTINGS (")) {
                settings = queries.assignments();
                tokens.expect(")");
            } else {
                break;
            }
        }
        if (key.isEmpty() || source == null || layout == null) {
            throw tokens.place()
                    .error(INCORRECT_DICTIONARY_DEFINITION, "A dictionary needs PRIMARY KEY, SOURCE and LAYOUT");
        }
        String comment = tokens.accept("COMMENT") ? tokens.string() : "";
        return new DictionaryDefinition(
                columns, Map.copyOf(options), key, source, lifetime, layout, range, settings, comment);
    }

    private ColumnDeclaration attribute() {
        String name = tokens.name();
        Type type = new TypeParser(tokens).type();
        if (!tokens.accept("NOT NULL") && tokens.accept("NULL")) {
            type = new NullableType(type);
        }
        ColumnDeclaration column = ColumnDeclaration.of(new Field(name, type));
        Expression expression = null;
        Set<String> flags = new HashSet<>();
        while (true) {
            if (tokens.accept("DEFAULT")) {
                column = column.withComputed(new ColumnDeclaration.Computed(
                        ColumnDeclaration.DefaultKind.DEFAULT,
                        queries.expressions().expression()));
            } else if (tokens.accept("EXPRESSION")) {
                expression = queries.expressions().expression();
            } else if (tokens.accept("COMMENT")) {
                column = column.withComment(tokens.string());
            } else if (tokens.accept("CODEC (")) {
                column = column.withCodecs(tokens.listUntil(")", queries.expressions()::expression));
            } else if (tokens.accept("TTL")) {
                column = column.withTtl(queries.expressions().expression());
            } else if (FLAGS.stream().anyMatch(tokens::at)) {
                flags.add(upperCaseName());
            } else {
                break;
            }
        }
        if (expression != null || !flags.isEmpty()) {
            options.put(
                    name,
                    new AttributeOptions(
                            expression, FLAGS.stream().filter(flags::contains).toList()));
        }
        return column;
    }

    /** A table of this server is read without a password, so none is kept. */
    private static DictionaryClause withoutLocalPassword(DictionaryClause source) {
        return source.name().equals("CLICKHOUSE")
                ? source.mapValues((name, value) -> name.equals("PASSWORD") ? "[HIDDEN]" : value)
                : source;
    }

    private DictionaryClause clause() {
        String name = upperCaseName();
        return DictionaryClause.of(name, tokens.accept("(") ? parameters() : List.of());
    }

    /** Reads up to the closing parenthesis, and takes it. */
    private List<DictionaryClause> parameters() {
        List<DictionaryClause> parameters = new ArrayList<>();
        while (!tokens.accept(")")) {
            String name = upperCaseName();
            parameters.add(
                    tokens.accept("(") ? DictionaryClause.of(name, tokens.nested(this::parameters)) : value(name));
            tokens.accept(",");
        }
        return parameters;
    }

    private DictionaryClause value(String name) {
        if (tokens.at("{")) {
            return new DictionaryClause(
                    name, String.valueOf(QueryParameters.literal(tokens).value()), true, List.of());
        }
        if (SECRET_PARAMETERS.contains(name)) {
            return new DictionaryClause(name, tokens.string(), true, List.of());
        }
        if (tokens.accept("tcpPort ( )")) {
            return new DictionaryClause(name, "9000", false, List.of());
        }
        if (tokens.accept("hostName ( )")) {
            return new DictionaryClause(name, "localhost", true, List.of());
        }
        if (tokens.accept("currentDatabase ( )")) {
            return new DictionaryClause(name, DictionaryClause.CURRENT_DATABASE, false, List.of());
        }
        if (tokens.peek().form() == Token.Form.SYMBOL || tokens.peek().form() == Token.Form.END) {
            throw tokens.expected("a value");
        }
        Token value = tokens.next();
        if (tokens.accept("( )") && name.equals("USER")) {
            return new DictionaryClause(name, "default", true, List.of());
        }
        if (tokens.at("(") || tokens.endOfPrevious() != value.end()) {
            throw tokens.unsupported("A function as the value of " + name);
        }
        boolean isBare = value.form() == Token.Form.WORD || value.form() == Token.Form.NUMBER;
        return new DictionaryClause(name, value.text(), !isBare, List.of());
    }

    private String upperCaseName() {
        if (tokens.peek().form() != Token.Form.WORD) {
            throw tokens.expected("a name without quotes");
        }
        return tokens.name().toUpperCase(Locale.ROOT);
    }

    private List<String> range() {
        String maximum = tokens.accept("MAX") ? tokens.name() : null;
        tokens.expect("MIN");
        String minimum = tokens.name();
        if (maximum == null) {
            tokens.expect("MAX");
            maximum = tokens.name();
        }
        return List.of(minimum, maximum);
    }

    private Lifetime lifetime() {
        int minimum = 0;
        int maximum = -1;
        while (!tokens.accept(")")) {
            if (tokens.accept("MIN")) {
                minimum = tokens.integer();
            } else {
                tokens.accept("MAX");
                maximum = tokens.integer();
            }
        }
        if (maximum < 0) {
            throw tokens.place().error(INCORRECT_DICTIONARY_DEFINITION, "LIFETIME needs a maximum, in seconds");
        }
        return new Lifetime(minimum, maximum);
    }
}
