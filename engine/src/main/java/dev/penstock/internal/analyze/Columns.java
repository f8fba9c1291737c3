package dev.penstock.internal.analyze;

import static dev.penstock.internal.error.ErrorCode.UNKNOWN_IDENTIFIER;

import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Expression.Asterisk;
import dev.penstock.internal.type.TupleType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The columns that a query's FROM brings, and the ways to name them. */
final class Columns {
    /** The rest are the parts of an identifier after the column's name, which select from a tuple. */
    record Match(ColumnDeclaration column, List<String> rest) {}

    private final Row input;
    private final List<List<String>> qualifiers;
    private final Map<String, ColumnDeclaration> byName = new LinkedHashMap<>();

    /** The qualifiers are what may stand before a column's name: an alias, a table, a database and a table. */
    Columns(Row input, List<List<String>> qualifiers) {
        this.input = input;
        this.qualifiers =
                Stream.concat(Stream.of(List.<String>of()), qualifiers.stream()).toList();
        input.columns().forEach(column -> byName.putIfAbsent(column.name(), column));
        input.virtualColumns().forEach(field -> byName.putIfAbsent(field.name(), ColumnDeclaration.of(field)));
    }

    Variable variable(ColumnDeclaration column) {
        return input.variable(column.name());
    }

    Set<String> names() {
        return byName.keySet();
    }

    Optional<Match> find(List<String> parts) {
        for (List<String> qualifier : qualifiers) {
            int start = qualifier.size();
            for (int end = parts.size(); end > start && parts.subList(0, start).equals(qualifier); end--) {
                ColumnDeclaration column = byName.get(String.join(".", parts.subList(start, end)));
                if (column != null
                        && (end == parts.size() || column.field().type().bare() instanceof TupleType)) {
                    return Optional.of(new Match(column, parts.subList(end, parts.size())));
                }
            }
        }
        return Optional.empty();
    }

    List<ColumnDeclaration> expand(Asterisk asterisk) {
        if (!qualifiers.contains(asterisk.qualifier())) {
            throw asterisk.place()
                    .error(UNKNOWN_IDENTIFIER, "No table in FROM is called " + String.join(".", asterisk.qualifier()));
        }
        return input.columns().stream().filter(ColumnDeclaration::isOrdinary).toList();
    }
}
