package dev.penstock.internal.sql.parse;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.AggregateCall;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.ParsedStatement;
import dev.penstock.internal.sql.syntax.Query;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Parses statements, expressions and type names, and holds the limits on their size. */
public final class Parser {
    /** Not counting the data of an INSERT. */
    public static final int MAXIMUM_STATEMENT_BYTES = 1 << 20;

    /** Bounds the recursion of the parser and of everything that walks its trees. */
    public static final int MAXIMUM_DEPTH = 256;

    /** The most expression nodes that a statement may have after its aliases and WITH queries are expanded. */
    public static final int MAXIMUM_ELEMENTS = 500_000;

    private Parser() {}

    /** The text is truncated if the request goes on beyond it, which only the data of an INSERT may. */
    public static ParsedStatement statement(Bytes text, boolean truncated, Map<String, String> parameters) {
        return new StatementParser(new TokenStream(text, truncated, parameters)).parse();
    }

    /** A whole statement, in which each call is replaced by its expansion. */
    public static ParsedStatement statement(
            Bytes text, Map<String, String> parameters, Function<Expression.FunctionCall, Expression> expansion) {
        TokenStream tokens = new TokenStream(text, false, parameters);
        tokens.expandCalls(expansion);
        return new StatementParser(tokens).parse();
    }

    public static ParsedStatement statement(String text) {
        return statement(Bytes.of(text), false, Map.of());
    }

    /** The query of a view, with its parameters left in it. */
    public static Query viewQuery(String text) {
        return whole(Bytes.of(text), Map.of(), tokens -> {
            tokens.keepPlaceholders();
            return new QueryParser(tokens).query();
        });
    }

    public static Expression expression(Bytes text, Map<String, String> parameters) {
        return whole(
                text,
                parameters,
                tokens -> new QueryParser(tokens).expressions().expression());
    }

    /** The structure of a table function: columns as CREATE TABLE declares them. */
    public static List<ColumnDeclaration> columns(String text) {
        return whole(Bytes.of(text), Map.of(), tokens -> {
            ColumnParser parser = new ColumnParser(tokens, new QueryParser(tokens).expressions());
            return tokens.commaSeparated(parser::columns).stream()
                    .flatMap(List::stream)
                    .toList();
        });
    }

    public static Type type(String text) {
        return whole(Bytes.of(text), Map.of(), tokens -> new TypeParser(tokens).type());
    }

    /** An aggregate function that is named in a string, such as {@code quantile(0.9)}, for arguments of some types. */
    public static AggregateCall aggregate(String text, List<Type> types) {
        return whole(Bytes.of(text), Map.of(), tokens -> new TypeParser(tokens).aggregate(types));
    }

    private static <T> T whole(Bytes text, Map<String, String> parameters, Function<TokenStream, T> parser) {
        TokenStream tokens = new TokenStream(text, false, parameters);
        T result = parser.apply(tokens);
        tokens.expectEnd();
        return result;
    }
}
