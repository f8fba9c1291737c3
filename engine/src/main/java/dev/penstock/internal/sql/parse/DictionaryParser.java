package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.INCORRECT_DICTIONARY_DEFINITION;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads what follows the name in CREATE DICTIONARY. */
final class DictionaryParser {
    private static final Pattern LAYOUTS = Pattern.compile("FLAT|(COMPLEX_KEY_)?(HASHED|SPARSE_HASHED|HASHED_ARRAY)");
    private static final Set<String> THIS_SERVER =
            Set.of("HOST localhost", "HOST 127.0.0.1", "PORT 9000", "PORT tcpPort");

    private final TokenStream tokens;
    private final ColumnParser elements;
    private final Map<String, String> source = new LinkedHashMap<>();
    private List<String> key = List.of();
    private String layout = "";
    private int minimumLifetime;
    private int maximumLifetime = -1;

    DictionaryParser(TokenStream tokens, ColumnParser elements) {
        this.tokens = tokens;
        this.elements = elements;
    }

    Definition dictionary() {
        tokens.expect("(");
        List<ColumnDeclaration> columns = tokens.listUntil(")", this::attribute);
        while (true) {
            tokens.refuse("RANGE", "SETTINGS");
            if (tokens.accept("PRIMARY KEY")) {
                key = tokens.accept("(") ? tokens.listUntil(")", tokens::name) : tokens.commaSeparated(tokens::name);
            } else if (tokens.accept("SOURCE (")) {
                source();
            } else if (tokens.accept("LAYOUT (")) {
                layout();
            } else if (tokens.accept("LIFETIME (")) {
                lifetime();
            } else {
                break;
            }
        }
        if (key.isEmpty() || source.isEmpty() || layout.isEmpty() || maximumLifetime < 0) {
            throw tokens.place()
                    .error(
                            INCORRECT_DICTIONARY_DEFINITION,
                            "A dictionary needs PRIMARY KEY, SOURCE, LAYOUT and LIFETIME");
        }
        return new DictionaryDefinition(
                columns,
                key,
                Collections.unmodifiableMap(source),
                minimumLifetime,
                maximumLifetime,
                layout,
                elements.comment());
    }

    private ColumnDeclaration attribute() {
        ColumnDeclaration column = elements.column(tokens.name());
        if (column.type() == null || !column.isOrdinary()) {
            throw tokens.expected("a type, and at most a DEFAULT");
        }
        // INJECTIVE only allows an optimization, so it is ignored.
        tokens.accept("INJECTIVE");
        tokens.refuse("EXPRESSION", "HIERARCHICAL", "IS_OBJECT_ID");
        return column;
    }

    /** A local table needs no user and no password, so they are not kept. */
    private void source() {
        if (!tokens.accept("CLICKHOUSE (")) {
            throw tokens.unsupported("The dictionary source " + tokens.peek().text());
        }
        while (!tokens.accept(")")) {
            String name = tokens.name().toUpperCase(Locale.ROOT);
            String value = value();
            switch (name) {
                case "DB", "TABLE", "WHERE", "QUERY" -> source.put(name, value);
                case "USER", "PASSWORD" -> {}
                default -> {
                    if (!THIS_SERVER.contains(name + " " + value)) {
                        throw new PenstockException(
                                NOT_IMPLEMENTED,
                                "This " + name
                                        + " in a dictionary's source is not supported. The source must be a table of this server");
                    }
                }
            }
        }
        tokens.expect(")");
    }

    /** The parameters of a layout only tune its memory. */
    private void layout() {
        layout = tokens.peek().text().toUpperCase(Locale.ROOT);
        if (!LAYOUTS.matcher(layout).matches()) {
            throw tokens.unsupported("The dictionary layout " + layout);
        }
        tokens.next();
        if (tokens.accept("(")) {
            while (!tokens.accept(")")) {
                tokens.name();
                value();
            }
        }
        tokens.expect(")");
    }

    private String value() {
        if (tokens.peek().form() == Token.Form.SYMBOL || tokens.peek().form() == Token.Form.END) {
            throw tokens.expected("a value");
        }
        String value = tokens.next().text();
        tokens.accept("( )");
        return value;
    }

    private void lifetime() {
        while (!tokens.accept(")")) {
            if (tokens.accept("MIN")) {
                minimumLifetime = tokens.integer();
            } else {
                tokens.accept("MAX");
                maximumLifetime = tokens.integer();
            }
        }
    }
}
