package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.DATA_TYPE_CANNOT_BE_USED_IN_TABLES;
import static dev.penstock.spi.ErrorCode.DUPLICATE_COLUMN;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.VisibleColumns;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.storage.ColumnUses;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks the columns of a CREATE, and gives a type to each that has only an expression. */
final class ColumnTypeResolver {
    private ColumnTypeResolver() {}

    static List<ColumnDeclaration> resolve(List<ColumnDeclaration> declared, AnalysisContext context) {
        Set<String> names = new HashSet<>();
        List<ColumnDeclaration> columns = new ArrayList<>(declared);
        for (int i = 0; i < columns.size(); i++) {
            ColumnDeclaration column = columns.get(i);
            if (!names.add(column.name())) {
                throw new PenstockException(
                        DUPLICATE_COLUMN, "Column " + SqlQuoting.name(column.name()) + " is given twice");
            }
            if (column.type() == null) {
                VisibleColumns typed = new ColumnUses(
                        columns.stream().filter(each -> each.type() != null).toList());
                Expression expression = requireNonNull(column.computed()).expression();
                column = column.withType(Analyzer.expressions(List.of(expression), typed, context)
                        .get(0)
                        .type());
            }
            Type type = column.field().type();
            requireStorable(type, column.name());
            columns.set(i, column.withCodecs(ColumnCodecs.canonical(column.codecs(), type)));
        }
        return inOneLayout(columns, context);
    }

    /** One statement computes all of a row's aggregate states, so if one column has a legacy layout, all do. */
    private static List<ColumnDeclaration> inOneLayout(List<ColumnDeclaration> columns, AnalysisContext context) {
        boolean isLegacy = context.makesLegacyStates()
                || columns.stream()
                        .anyMatch(column -> LegacyLayouts.areIn(column.field().type()));
        return columns.stream()
                .map(column -> {
                    String type = column.field().type().toString();
                    return isLegacy && LegacyLayouts.mayHaveStates(type)
                            ? column.withType(Parser.type(LegacyLayouts.marked(type)))
                            : column;
                })
                .toList();
    }

    private static void requireStorable(Type type, String column) {
        Type bare = type instanceof MapType map ? map.entry() : type.bare();
        if (bare instanceof ArrayType array) {
            requireStorable(array.element(), column);
        } else if (bare instanceof TupleType tuple) {
            tuple.elements().forEach(element -> requireStorable(element, column));
        } else if (bare.kind() == TypeKind.NOTHING || bare.kind() == TypeKind.INTERVAL) {
            throw new PenstockException(
                    DATA_TYPE_CANNOT_BE_USED_IN_TABLES,
                    "Column " + SqlQuoting.name(column) + " cannot hold " + bare + ". Give it a type with CAST");
        }
    }
}
