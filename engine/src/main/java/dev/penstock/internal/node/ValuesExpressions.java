package dev.penstock.internal.node;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Context;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.type.NullableType;
import dev.penstock.internal.type.Type;
import org.jspecify.annotations.Nullable;

/** Computes the expressions that stand in the Values format. */
public record ValuesExpressions(Context context) implements ExpressionReader {
    /** An expression is part of the data, so whatever is wrong with it is wrong with its row. */
    @Override
    public @Nullable Object evaluate(Bytes expression, Type type) {
        Term term;
        try {
            Term value = Analyzer.standalone(
                    Parser.expression(expression, QuerySettings.parameters(context.settings())), context);
            term = value.type().equals(NullableType.NULL)
                    ? value
                    : Casts.to(value.type().isNullable() ? type.nullable() : type, value);
        } catch (PenstockException e) {
            throw new DataException(e.code(), e.getMessage());
        }
        return context.evaluate(term);
    }

    @Override
    public Type type(String name) {
        return Parser.type(name);
    }
}
