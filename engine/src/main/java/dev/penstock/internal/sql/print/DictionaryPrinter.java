package dev.penstock.internal.sql.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.sql.syntax.Definition.AttributeOptions;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Definition.Lifetime;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;

/** Writes the parts of CREATE DICTIONARY that tables and views do not have. */
final class DictionaryPrinter {
    private DictionaryPrinter() {}

    /** What follows an attribute's type and default, with a space in front. */
    static String options(DictionaryDefinition dictionary, String attribute) {
        AttributeOptions options = dictionary.optionsOf(attribute);
        return (options.expression() == null ? "" : " EXPRESSION " + ExpressionPrinter.oneLine(options.expression()))
                + options.flags().stream().map(flag -> " " + flag).collect(joining());
    }

    /** What follows the attributes. */
    static List<String> clauses(DictionaryDefinition given, PrintStyle layout) {
        DictionaryDefinition dictionary = layout.hidesSecrets() ? SecretMasking.hide(given) : given;
        List<String> clauses = new ArrayList<>();
        clauses.add(dictionary.key().stream().map(SqlQuoting::name).collect(joining(", ", "PRIMARY KEY ", "")));
        clauses.add("SOURCE(" + dictionary.source().name() + parameters(dictionary.source()) + ")");
        Lifetime lifetime = dictionary.lifetime();
        if (lifetime != null) {
            clauses.add("LIFETIME(MIN " + lifetime.minimumSeconds() + " MAX " + lifetime.maximumSeconds() + ")");
        }
        clauses.add("LAYOUT(" + dictionary.layout().name() + parameters(dictionary.layout()) + ")");
        if (!dictionary.range().isEmpty()) {
            clauses.add("RANGE(MIN " + SqlQuoting.name(dictionary.range().get(0)) + " MAX "
                    + SqlQuoting.name(dictionary.range().get(1)) + ")");
        }
        if (!dictionary.settings().isEmpty()) {
            clauses.add(QueryPrinter.settings(dictionary.settings()).replaceFirst(" ", "(") + ")");
        }
        return clauses;
    }

    private static String parameters(DictionaryClause clause) {
        return clause.parameters().stream()
                .map(parameter -> parameter.name() + " " + value(parameter))
                .collect(joining(" ", "(", ")"));
    }

    private static String value(DictionaryClause parameter) {
        String value = parameter.value();
        if (value == null) {
            return parameters(parameter);
        }
        return parameter.isQuoted() ? SqlQuoting.string(value) : value;
    }
}
