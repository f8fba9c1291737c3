package dev.penstock.internal.sql.analyze;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import org.jspecify.annotations.Nullable;

/** Computes the expressions that stand in the Values format. */
public record ValuesExpressions(AnalysisContext context) implements ExpressionReader {
    /** An expression is part of the data, so whatever is wrong with it is wrong with its row. */
    @Override
    public @Nullable Object evaluate(Bytes expression, Type type) {
        Term term;
        try {
            Term value = Analyzer.constantExpression(
                    Parser.expression(expression, QuerySettings.parameters(context.settings())), context);
            term = value.type().equals(NullableType.NULL)
                    ? value
                    : Casts.to(value.type().isNullable() ? type.nullable() : type, value);
        } catch (PenstockException e) {
            throw new DataException(e.errorCode(), e.getMessage());
        }
        return context.evaluate(term);
    }

    @Override
    public Type type(String name) {
        return Parser.type(name);
    }
}
