package dev.penstock.internal.sql.context;

import static dev.penstock.spi.ErrorCode.CANNOT_COMPILE_REGEXP;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The arguments of the Merge engine and of {@code merge()}, which choose tables by name.
 *
 * @param database a name, or a regular expression if it was written as {@code REGEXP('...')}
 * @param tables a regular expression
 */
public record TablePattern(String database, boolean isDatabasePattern, String tables) {
    private static final String MARKER = "REGEXP";

    /** The function gives the text of a constant argument. */
    public static TablePattern of(
            List<Expression> arguments, String currentDatabase, Function<Expression, String> text) {
        if (arguments.isEmpty() || arguments.size() > 2) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Merge takes ([database,] 'regular expression for tables')");
        }
        String tables = text.apply(arguments.get(arguments.size() - 1));
        if (arguments.size() == 1) {
            return new TablePattern(currentDatabase, false, tables);
        }
        Expression first = arguments.get(0);
        if (first instanceof FunctionCall call
                && call.name().equals(MARKER)
                && call.arguments().size() == 1) {
            return new TablePattern(text.apply(call.arguments().get(0)), true, tables);
        }
        String database = first instanceof Expression.Identifier name ? name.dotted() : text.apply(first);
        return new TablePattern(database.isEmpty() ? currentDatabase : database, false, tables);
    }

    /** In canonical form. */
    public List<Expression> arguments() {
        Literal name = Literal.of(database);
        return List.of(isDatabasePattern ? FunctionCall.of(MARKER, name.place(), name) : name, Literal.of(tables));
    }

    /** A regular expression may match anywhere in a name. */
    public Predicate<TableName> matcher() {
        Predicate<String> inDatabase = isDatabasePattern ? finder(database) : database::equals;
        Predicate<String> isChosen = finder(tables);
        return name -> inDatabase.test(name.requireDatabase()) && isChosen.test(name.table());
    }

    private static Predicate<String> finder(String expression) {
        try {
            Pattern pattern = Pattern.compile(expression);
            return name -> pattern.matcher(name).find();
        } catch (PatternSyntaxException e) {
            throw new PenstockException(
                    CANNOT_COMPILE_REGEXP,
                    "Cannot compile the regular expression " + SqlQuoting.string(expression) + ": "
                            + e.getDescription(),
                    e);
        }
    }
}
