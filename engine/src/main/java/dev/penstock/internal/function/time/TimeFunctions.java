package dev.penstock.internal.function.time;

import dev.penstock.internal.function.FunctionRow;
import java.util.List;
import java.util.stream.Stream;

/** Every function of this package. */
public final class TimeFunctions {
    public static final List<FunctionRow> ROWS = Stream.of(
                    EpochFunctions.ROWS,
                    PartFunctions.ROWS,
                    PartFunctions.ALIASES,
                    RoundingFunctions.ROWS,
                    WindowFunctions.ROWS,
                    IntervalFunctions.ROWS,
                    DifferenceFunctions.ROWS,
                    TextFunctions.ROWS,
                    MakeFunctions.ROWS)
            .flatMap(List::stream)
            .toList();

    private TimeFunctions() {}
}
