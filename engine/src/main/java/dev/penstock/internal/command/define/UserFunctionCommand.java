package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_DROP_FUNCTION;
import static dev.penstock.spi.ErrorCode.FUNCTION_ALREADY_EXISTS;
import static dev.penstock.spi.ErrorCode.UNKNOWN_FUNCTION;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.analyze.step.WindowCallCollector;
import dev.penstock.internal.sql.function.ScalarCallResolver;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.IfExists;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** CREATE or DROP FUNCTION. All nodes share the functions, so with ON CLUSTER the first node's outcome is that of all. */
record UserFunctionCommand(Statement.ChangeFunction change, Transaction transaction, QueryContext context) {
    private static final int LONGEST_NAME = 255;

    /** The analyzer or the parser handles these itself, so the table of functions lacks some of them. */
    private static final Set<String> SPECIAL_FORMS =
            Set.of("arrayjoin", "exists", "grouping", "untuple", "lambda", "regexp", "columns");

    void apply() {
        Optional<DdlTask.Result> earlier = context.transactions()
                .ddlTask()
                .flatMap(task -> transaction.snapshot().get(StoreKey.TASKS.child(task.statement())))
                .flatMap(task -> task.results().values().stream().findFirst());
        if (earlier.isEmpty()) {
            createOrDrop();
        }
        earlier.ifPresent(result -> {
            if (result.code() != null) {
                throw new PenstockException(result.code(), result.error());
            }
        });
    }

    private void createOrDrop() {
        String subject = "Function " + SqlQuoting.name(change.name());
        Expression lambda = change.lambda();
        StoreKey<String> key = StoreKey.FUNCTIONS.child(change.name());
        boolean exists = transaction.snapshot().get(key).isPresent();
        if (!exists && isBuiltIn(change.name())) {
            throw new PenstockException(
                    lambda == null ? CANNOT_DROP_FUNCTION : FUNCTION_ALREADY_EXISTS, subject + " is built in");
        }
        if (change.name().length() > LONGEST_NAME) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The name of a function can have " + LONGEST_NAME + " characters");
        }
        if (lambda == null) {
            if (!exists && change.ifExists() == IfExists.FAIL) {
                throw new PenstockException(UNKNOWN_FUNCTION, subject + " does not exist");
            }
            transaction.remove(key);
        } else if (!exists || change.ifExists() == IfExists.REPLACE) {
            String text = ExpressionPrinter.oneLine(lambda);
            // What could not be read back is refused now.
            Parser.expression(Bytes.of(text), Map.of());
            transaction.put(key, text);
        } else if (change.ifExists() == IfExists.FAIL) {
            throw new PenstockException(FUNCTION_ALREADY_EXISTS, subject + " already exists. Use CREATE OR REPLACE");
        }
    }

    private boolean isBuiltIn(String name) {
        return !BuiltInFunctions.TABLE.find(name).isEmpty()
                || new ScalarCallResolver(BuiltInFunctions.TABLE, context)
                        .aggregates()
                        .isAggregate(name)
                || WindowCallCollector.needsWindow(name)
                || SPECIAL_FORMS.contains(name.toLowerCase(Locale.ROOT));
    }
}
