package dev.penstock.internal.sql.function.time;

import dev.penstock.internal.sql.function.FunctionDefinition;
import java.util.List;
import java.util.stream.Stream;

/** Every function of this package. */
public final class TimeFunctions {
    public static final List<FunctionDefinition> ROWS = Stream.of(
                    EpochFunctions.ROWS,
                    DatePartFunctions.ROWS,
                    DatePartFunctions.ALIASES,
                    StartOfPeriodFunctions.ROWS,
                    TumbleFunctions.ROWS,
                    TimeSlotFunctions.ROWS,
                    SnowflakeFunctions.ROWS,
                    ChangeDatePartFunctions.ROWS,
                    TimestampFunctions.ROWS,
                    JulianDayFunctions.ROWS,
                    IntervalFunctions.ROWS,
                    DifferenceFunctions.ROWS,
                    TimeTextFunctions.ROWS,
                    MakeDateFunctions.ROWS)
            .flatMap(List::stream)
            .toList();

    private TimeFunctions() {}
}
