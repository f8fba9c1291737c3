package dev.penstock.internal.function.math;

import static dev.penstock.internal.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.NUMBER;
import static dev.penstock.internal.type.FloatType.FLOAT64;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.SimpleType;
import java.util.List;

/** The {@code bar} function, which draws a number as a bar of block characters. */
public final class BarFunctions {
    private static final int WIDEST = 1000;
    private static final int USUAL_WIDTH = 80;
    private static final String EIGHTHS = "▏▎▍▌▋▊▉";

    public static final List<FunctionRow> ROWS = List.of(scalar("bar")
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
