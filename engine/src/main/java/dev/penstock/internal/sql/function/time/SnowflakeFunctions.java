package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;

import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Snowflake ids, whose upper bits count the milliseconds since an epoch. That is 1970 unless an argument gives another. */
final class SnowflakeFunctions {
    private static final int BITS_BELOW_TIME = 22;

    static final List<FunctionDefinition> ROWS = List.of(
            toTime("snowflakeIDToDateTime", DateTimeType::new, milliseconds -> UINT32.wrap(milliseconds / 1000)),
            toTime("snowflakeIDToDateTime64", zone -> new DateTime64Type(3, zone), milliseconds -> milliseconds),
            toId("dateTimeToSnowflakeID"),
            toId("dateTime64ToSnowflakeID"));

    private SnowflakeFunctions() {}

    private static FunctionDefinition toTime(
            String name, Function<@Nullable ZoneId, Type> type, LongUnaryOperator ticks) {
        return scalar(name)
                .takes(INTEGER)
                .optional(INTEGER, TEXT)
                .with(PROPAGATES_NULLS)
                .by(arguments -> KernelTerms.combine(
                        type.apply(ZonedTerm.zoneAt(arguments, 2)),
                        arguments.get(0),
                        epoch(arguments),
                        (id, epoch) -> ticks.applyAsLong((id >>> BITS_BELOW_TIME) + epoch)));
    }

    private static FunctionDefinition toId(String name) {
        return scalar(name).takes(TIME).optional(INTEGER).with(PROPAGATES_NULLS).by(arguments -> {
            TimeReader reader = ZonedTerm.of(arguments.get(0)).reader();
            return KernelTerms.combine(
                    UINT64,
                    arguments.get(0),
                    epoch(arguments),
                    (time, epoch) -> (reader.ticks(time, 3) - epoch) << BITS_BELOW_TIME);
        });
    }

    private static Term epoch(Arguments arguments) {
        return arguments.count() > 1 ? arguments.get(1) : Constant.of(0);
    }
}
