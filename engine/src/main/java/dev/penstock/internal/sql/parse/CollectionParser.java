package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.ChangeCollection;
import dev.penstock.internal.sql.syntax.Statement.CollectionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what follows CREATE, ALTER or DROP NAMED COLLECTION. */
final class CollectionParser {
    private final TokenStream tokens;
    private final Map<String, Literal> values = new LinkedHashMap<>();
    private final Map<String, Boolean> overridable = new HashMap<>();

    CollectionParser(TokenStream tokens) {
        this.tokens = tokens;
    }

    Statement collection(CollectionAction action) {
        boolean lenient = tokens.accept(action == CollectionAction.CREATE ? "IF NOT EXISTS" : "IF EXISTS");
        String name = tokens.name();
        tokens.acceptCluster();
        List<String> deleted = new ArrayList<>();
        if (action == CollectionAction.CREATE) {
            tokens.expect("AS");
            assignments();
        } else if (action == CollectionAction.ALTER) {
            do {
                if (tokens.accept("DELETE")) {
                    deleted.addAll(tokens.commaSeparated(tokens::dottedName));
                } else if (tokens.accept("SET")) {
                    assignments();
                } else {
                    throw tokens.expected("SET or DELETE");
                }
            } while (tokens.at("SET") || tokens.at("DELETE"));
        }
        return new ChangeCollection(action, name, lenient, new SettingsClause(values), overridable, deleted);
    }

    private void assignments() {
        do {
            SourcePosition place = tokens.place();
            String key = tokens.dottedName();
            tokens.expect("=");
            Literal value = tokens.at("{")
                    ? QueryParameters.literal(tokens)
                    : LiteralParser.accept(tokens)
                            .filter(literal -> literal.value() != null)
                            .orElseThrow(() -> tokens.expected("a number or a string in single quotes"));
            if (values.put(key, value) != null) {
                throw place.error(BAD_ARGUMENTS, "The key " + key + " is given twice");
            }
            if (tokens.accept("OVERRIDABLE")) {
                overridable.put(key, true);
            } else if (tokens.accept("NOT OVERRIDABLE")) {
                overridable.put(key, false);
            }
        } while (tokens.accept(","));
    }
}
