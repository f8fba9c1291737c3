package dev.penstock.internal.sql.analyze;

import static dev.penstock.internal.sql.function.BasicTerms.isNull;
import static dev.penstock.internal.sql.function.BasicTerms.length;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.json.DynamicSubcolumns;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import java.util.List;
import java.util.Optional;

/** The parts of a value that a dot selects: {@code t.a}, {@code m.keys}, {@code list.size0}, {@code n.null}. */
final class Subcolumns {
    private Subcolumns() {}

    static boolean mayHave(Type type, String name) {
        return type.bare().isContainer() || Types.hasDynamicValues(type) || (type.isNullable() && name.equals("null"));
    }

    /** How many of the names select the next part. That is one, except for a path of JSON. */
    static int namesTaken(Type type, List<String> names) {
        if (type.bare() instanceof ArrayType array) {
            return names.get(0).equals("size0") ? 1 : namesTaken(array.element(), names);
        }
        int count = 1;
        while (type.bare() instanceof JsonType json
                && count < names.size()
                && Identifier.markOf(names.get(count)).isEmpty()) {
            Type declared = json.typedPaths().get(String.join(".", names.subList(0, count)));
            if (declared != null && !declared.isDynamic() && mayHave(declared, names.get(count))) {
                break;
            }
            count++;
        }
        return count;
    }

    /** The names are as many as {@link #namesTaken} says. */
    static Optional<Term> find(Term given, List<String> names) {
        Type type = given.type().withoutLowCardinality();
        Term term = Terms.retyped(given, type);
        String name = names.get(0);
        if (type.bare() instanceof JsonType) {
            String path = names.stream().map(Identifier::unmarked).collect(joining("."));
            return switch (Identifier.markOf(name)) {
                case "" -> Optional.of(DynamicSubcolumns.path(term, path));
                case "^" -> Optional.of(DynamicSubcolumns.object(term, path));
                default -> Optional.empty();
            };
        }
        if (type.isDynamic()) {
            return DynamicSubcolumns.element(term, Parser.type(Identifier.unmarked(name)));
        }
        if (type.isNullable() && name.equals("null")) {
            return Optional.of(isNull(term));
        }
        if (type.bare() instanceof TupleType tuple) {
            int index = name.matches("[1-9][0-9]{0,8}") && !tuple.names().contains(name)
                    ? Integer.parseInt(name) - 1
                    : tuple.names().indexOf(name);
            return index >= 0 && index < tuple.elements().size()
                    ? Optional.of(asCall(Terms.element(term, index), "tupleElement", given, Constant.of(index + 1L)))
                    : Optional.empty();
        }
        if (type.isContainer() && name.equals("size0")) {
            return Optional.of(length(term));
        }
        if (type instanceof MapType && (name.equals("keys") || name.equals("values"))) {
            boolean isKeys = name.equals("keys");
            Term elements = Terms.mapElements(term, entry -> Terms.element(entry, isKeys ? 0 : 1));
            return Optional.of(asCall(elements, isKeys ? "mapKeys" : "mapValues", given));
        }
        if (type instanceof ArrayType array) {
            Variable element = Variable.fresh(array.element());
            return find(element, names).map(part -> Terms.mapElements(term, new Lambda(List.of(element), part)));
        }
        return Optional.empty();
    }

    /** Names the function that gives the same part of a column, because filters are matched with indexes by their calls. */
    private static Term asCall(Term subcolumn, String function, Term... arguments) {
        return arguments[0] instanceof Variable
                ? new Call(function, subcolumn.type(), List.of(arguments), subcolumn)
                : subcolumn;
    }
}
