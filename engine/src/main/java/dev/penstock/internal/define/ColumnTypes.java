package dev.penstock.internal.define;

import static dev.penstock.internal.error.ErrorCode.DATA_TYPE_CANNOT_BE_USED_IN_TABLES;
import static dev.penstock.internal.error.ErrorCode.DUPLICATE_COLUMN;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Context;
import dev.penstock.internal.analyze.Row;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.storage.ColumnUses;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks the columns of a CREATE, and gives a type to each that has only an expression. */
final class ColumnTypes {
    private ColumnTypes() {}

    static List<ColumnDeclaration> resolve(List<ColumnDeclaration> declared, Context context) {
        Set<String> names = new HashSet<>();
        List<ColumnDeclaration> columns = new ArrayList<>(declared);
        for (int i = 0; i < columns.size(); i++) {
            ColumnDeclaration column = columns.get(i);
            if (!names.add(column.name())) {
                throw new PenstockException(
                        DUPLICATE_COLUMN, "Column " + Quoting.name(column.name()) + " is given twice");
            }
            if (column.type() == null) {
                Row typed = new ColumnUses(
                        columns.stream().filter(each -> each.type() != null).toList());
                columns.set(
                        i,
                        column.withType(Analyzer.expressions(
                                        List.of(requireNonNull(column.computed())
                                                .expression()),
                                        typed,
                                        context)
                                .get(0)
                                .type()));
            }
            requireStorable(columns.get(i).field().type(), column.name());
            columns.set(
                    i,
                    columns.get(i)
                            .withCodecs(Codecs.canonical(
                                    column.codecs(), columns.get(i).field().type())));
        }
        return List.copyOf(columns);
    }

    private static void requireStorable(Type type, String column) {
        Type bare = type instanceof MapType map ? map.entry() : type.bare();
        if (bare instanceof ArrayType array) {
            requireStorable(array.element(), column);
        } else if (bare instanceof TupleType tuple) {
            tuple.elements().forEach(element -> requireStorable(element, column));
        } else if (bare.kind() == Kind.NOTHING || bare.kind() == Kind.INTERVAL) {
            throw new PenstockException(
                    DATA_TYPE_CANNOT_BE_USED_IN_TABLES,
                    "Column " + Quoting.name(column) + " cannot hold " + bare + ". Give it a type with CAST");
        }
    }
}
