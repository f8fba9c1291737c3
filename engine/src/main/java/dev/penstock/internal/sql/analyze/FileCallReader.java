package dev.penstock.internal.sql.analyze;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Evaluates the arguments of {@code file}, {@code url} or {@code s3}. What they mean is decided where the files are opened. */
record FileCallReader(TableFunctions function) {

    FileFunctionCall read(Optional<FromSource.InsertedColumns> inserted) {
        FileFunctionCall.Kind kind = FileFunctionCall.Kind.named(function.call().name())
                .orElseThrow(() -> PenstockException.unsupported(
                        "INSERT into the table function " + function.call().name()));
        List<Expression> arguments = function.call().arguments();
        Optional<String> collection = arguments.stream()
                .findFirst()
                .flatMap(function::bareName)
                .filter(unused -> kind != FileFunctionCall.Kind.FILE);
        List<String> positional = new ArrayList<>();
        Map<String, String> named = new HashMap<>();
        Map<String, String> headers = new LinkedHashMap<>();
        for (Expression argument : arguments.subList(collection.isPresent() ? 1 : 0, arguments.size())) {
            if (argument instanceof FunctionCall call && call.name().equals("headers")) {
                call.arguments().forEach(header -> addPair(header, headers));
            } else if (argument instanceof FunctionCall call && call.name().equals("extra_credentials")) {
                throw PenstockException.unsupported("extra_credentials, which would assume a role as the server,");
            } else if (argument instanceof FunctionCall call && call.name().equals("equals")) {
                addPair(call, named);
            } else {
                positional.add(function.name(argument));
            }
        }
        return new FileFunctionCall(kind, collection, positional, named, headers, inserted);
    }

    private void addPair(Expression argument, Map<String, String> pairs) {
        if (!(argument instanceof FunctionCall pair
                && pair.name().equals("equals")
                && pair.arguments().size() == 2)) {
            throw argument.place()
                    .error(ErrorCode.BAD_ARGUMENTS, "Expected a name and a value, as in headers('Name' = 'value')");
        }
        Expression key = pair.arguments().get(0);
        Expression value = pair.arguments().get(1);
        String name = key instanceof Identifier given ? given.dotted() : function.text(key);
        String text = value instanceof Literal literal && literal.value() != null
                ? literal.value().toString()
                : function.name(value);
        if (pairs.put(name, text) != null) {
            throw argument.place().error(ErrorCode.BAD_ARGUMENTS, SqlQuoting.name(name) + " is given twice");
        }
    }
}
