package dev.penstock.internal.define;

import static dev.penstock.internal.error.ErrorCode.DATA_TYPE_CANNOT_BE_USED_IN_TABLES;
import static dev.penstock.internal.error.ErrorCode.DUPLICATE_COLUMN;
import static dev.penstock.internal.error.ErrorCode.UNKNOWN_CODEC;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Context;
import dev.penstock.internal.analyze.Row;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.print.ExpressionPrinter;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Checks the columns of a CREATE, and gives a type to each that has only an expression. */
final class ColumnTypes {
    private static final Set<String> CODECS =
            Set.of("NONE", "LZ4", "LZ4HC", "ZSTD", "DEFAULT", "DELTA", "DOUBLEDELTA", "GORILLA", "FPC", "T64", "GCD");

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
                Row typed = new TypedRow(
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
            column.codecs().forEach(ColumnTypes::requireCodec);
        }
        return List.copyOf(columns);
    }

    /** The columns of a row that does not exist, to check expressions against. */
    record TypedRow(List<ColumnDeclaration> columns) implements Row {
        @Override
        public Variable variable(String column) {
            return Variable.fresh(typeOf(column));
        }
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

    /** Codecs are kept as hints: Parquet chooses its own encodings. */
    private static void requireCodec(Expression codec) {
        String name = codec instanceof Invocation invocation ? invocation.name() : ExpressionPrinter.oneLine(codec);
        if (!CODECS.contains(name.toUpperCase(Locale.ROOT))) {
            throw codec.place().error(UNKNOWN_CODEC, "Codec " + name + " is unknown or not supported");
        }
    }
}
