package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.IfExists;
import java.util.Set;

/** Reads what follows CREATE FUNCTION and DROP FUNCTION. */
record UserFunctionParser(TokenStream tokens, ExpressionParser expressions) {
    Statement create(IfExists given) {
        IfExists ifExists = given == IfExists.FAIL && tokens.accept("IF NOT EXISTS") ? IfExists.KEEP : given;
        String name = tokens.name();
        tokens.acceptCluster();
        tokens.refuse("LANGUAGE");
        Expression definition = expressions.after("AS");
        if (!(definition instanceof Expression.LambdaExpression lambda)) {
            throw definition.place().error(BAD_ARGUMENTS, "A function is defined by a lambda, such as (x, y) -> x + y");
        }
        if (Set.copyOf(lambda.parameters()).size() < lambda.parameters().size()) {
            throw lambda.place().error(BAD_ARGUMENTS, "The function names a parameter twice");
        }
        refuseQueries(lambda);
        return new Statement.ChangeFunction(name, lambda, ifExists);
    }

    Statement drop() {
        boolean lenient = tokens.accept("IF EXISTS");
        String name = tokens.name();
        tokens.acceptCluster();
        return new Statement.ChangeFunction(name, null, lenient ? IfExists.KEEP : IfExists.FAIL);
    }

    private static void refuseQueries(Expression expression) {
        if (expression instanceof Expression.Subquery || expression instanceof Expression.WindowedCall) {
            throw expression.place().error(NOT_IMPLEMENTED, "A subquery or OVER in CREATE FUNCTION is not supported");
        }
        expression.children().forEach(UserFunctionParser::refuseQueries);
    }
}
