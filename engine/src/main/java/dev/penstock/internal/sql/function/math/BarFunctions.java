package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** The {@code bar} function, which draws a number as a bar of block characters. */
public final class BarFunctions {
    private static final int WIDEST = 1000;
    private static final int USUAL_WIDTH = 80;
    private static final String EIGHTHS = "▏▎▍▌▋▊▉";

    public static final List<FunctionDefinition> ROWS = List.of(scalar("bar")
            .takes(NUMBER, NUMBER, NUMBER)
            .optional(NUMBER)
            .by(arguments -> Terms.java(
                    SimpleType.STRING,
                    values -> bar(
                            (Double) values[0],
                            (Double) values[1],
                            (Double) values[2],
                            values.length > 3 ? (Double) values[3] : USUAL_WIDTH),
                    arguments.all().stream()
                            .map(term -> Casts.to(FLOAT64, term))
                            .toArray(Term[]::new))));

    private BarFunctions() {}

    private static Bytes bar(double value, double least, double greatest, double fullWidth) {
        if (!(fullWidth >= 1 && fullWidth <= WIDEST)) {
            throw new DataException(ARGUMENT_OUT_OF_BOUND, "The width of a bar must be from 1 to " + WIDEST);
        }
        double width =
                !(value > least) ? 0 : value >= greatest ? fullWidth : (value - least) / (greatest - least) * fullWidth;
        int eighths = (int) (width * 8);
        return Bytes.of(
                "█".repeat(eighths / 8) + (eighths % 8 == 0 ? "" : String.valueOf(EIGHTHS.charAt(eighths % 8 - 1))));
    }
}
