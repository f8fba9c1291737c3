package dev.penstock.internal.sql.function.aggregate;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.UnmatchedRowDefaults;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Binds one call of the functions that only a window can have. The arguments are variables or constants. */
public record WindowFunctions(String name, List<Term> arguments, WindowSpec over, boolean hasFrame) {
    public static final Set<String> NAMES = Set.of(
            "row_number",
            "rank",
            "dense_rank",
            "denseRank",
            "percent_rank",
            "percentRank",
            "cume_dist",
            "ntile",
            "lag",
            "lead",
            "lagInFrame",
            "leadInFrame",
            "nth_value",
            "nonNegativeDerivative");

    /** Empty for any other function. The second window runs from the start of the partition to the end of the frame. */
    public Optional<Term> bind(WindowSpec upToEnd) {
        String function = name.toLowerCase(Locale.ROOT);
        return Optional.ofNullable(
                switch (function) {
                    case "row_number", "rank", "dense_rank" -> ranking(UINT64, function);
                    case "denserank" -> ranking(UINT64, "dense_rank");
                    case "percent_rank", "cume_dist" -> ranking(FLOAT64, function);
                    case "percentrank" -> ranking(FLOAT64, "percent_rank");
                    case "ntile" -> {
                        requireCount(1, 1);
                        yield unframed().call(UINT64, "ntile({0})", count(0, 1));
                    }
                    case "lag", "lead" -> {
                        if (hasFrame) {
                            throw new PenstockException(
                                    BAD_ARGUMENTS, "Function " + name + " takes no frame. Use " + function + "InFrame");
                        }
                        yield neighbour(function, null);
                    }
                    case "laginframe" -> neighbour("lag", upToEnd);
                    case "leadinframe" -> neighbour("lead", upToEnd);
                    case "nth_value" -> {
                        requireCount(2, 2);
                        yield UnmatchedRowDefaults.orDefault(
                                over.call(valueType(), "nth_value({0}, {1})", arguments.get(0), count(1, 1)), false);
                    }
                    case "nonnegativederivative" -> derivative();
                    case "first_value", "any" -> edge("first_value({0} IGNORE NULLS)");
                    case "last_value", "anylast" -> edge("last_value({0} IGNORE NULLS)");
                    case "first_value_respect_nulls", "any_respect_nulls" -> edge("first_value({0})");
                    case "last_value_respect_nulls", "anylast_respect_nulls" -> edge("last_value({0})");
                    default -> null;
                });
    }

    private Term ranking(Type type, String function) {
        requireCount(0, 0);
        return unframed().call(type, function + "()");
    }

    /** nonNegativeDerivative: the increase since the previous row, per second or per given interval. */
    private Term derivative() {
        requireCount(2, 3);
        if (!valueType().isNumber() || !arguments.get(1).type().isDateTime()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Function " + name + " takes a number and a DateTime, neither Nullable");
        }
        Term value = Casts.to(FLOAT64, arguments.get(0));
        Term time = Casts.to(FLOAT64, arguments.get(1));
        return Terms.sql(
                FLOAT64,
                "CASE WHEN {0} > {1} AND {2} > {3} THEN ({0} - {1}) / ({2} - {3}) * {4} ELSE 0 END",
                value,
                unframed().call(FLOAT64, "lag({0})", value),
                time,
                unframed().call(FLOAT64, "lag({0})", time),
                arguments.size() > 2 ? seconds(arguments.get(2)) : Constant.of(1));
    }

    private Term seconds(Term interval) {
        if (!(interval.type() instanceof IntervalType unit) || unit.compareTo(IntervalType.WEEK) > 0) {
            throw new PenstockException(BAD_ARGUMENTS, "Function " + name + " takes an interval of up to weeks");
        }
        Duration length = unit == IntervalType.WEEK
                ? ChronoUnit.WEEKS.getDuration()
                : TimeUnit.valueOf(unit.name() + "S").toChronoUnit().getDuration();
        return Terms.sql(FLOAT64, "{0} * {1}", interval, new Constant(FLOAT64, length.toNanos() / 1e9));
    }

    private Term edge(String sql) {
        requireCount(1, 1);
        return UnmatchedRowDefaults.orDefault(over.call(valueType(), sql, arguments.get(0)), false);
    }

    /** DuckDB's lag and lead ignore the frame, so the positions of its ends say whether their row lies in it. */
    private Term neighbour(String function, @Nullable WindowSpec upToEnd) {
        requireCount(1, 3);
        Type type = valueType();
        Term distance = arguments.size() > 1 ? count(1, 0) : Constant.of(1);
        Term otherwise = arguments.size() > 2 ? arguments.get(2) : Constant.defaultOf(type);
        if (!Supertypes.find(List.of(type, otherwise.type())).equals(Optional.of(type))) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The default of function %s is %s, which does not fit %s. Convert one with CAST"
                            .formatted(name, otherwise.type(), type));
        }
        Term fallback = Casts.to(type, otherwise);
        Term value = unframed().call(type, function + "({0}, {1}, {2})", arguments.get(0), distance, fallback);
        if (upToEnd == null) {
            return value;
        }
        Term target = Terms.sql(
                INT64,
                function.equals("lag") ? "{0} - {1}" : "{0} + {1}",
                WindowSpec.rowNumber(over.partition(), over.order()),
                distance);
        return Terms.sql(
                type,
                "CASE WHEN {0} - {1} BETWEEN 0 AND {2} - 1 THEN {3} ELSE {4} END",
                upToEnd.call(INT64, "count(*)"),
                target,
                over.call(INT64, "count(*)"),
                value,
                fallback);
    }

    private Term count(int index, int least) {
        Term count = arguments.get(index);
        if (!count.type().bare().isInteger()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Function " + name + " needs a whole number, not " + count.type());
        }
        Term failure =
                Terms.failure(INT64, BAD_ARGUMENTS, "Function " + name + " needs a number from " + least + " up");
        return Terms.sql(
                INT64,
                "CASE WHEN {0} >= " + least + " THEN least(CAST({0} AS HUGEINT), 1000000000000) ELSE {1} END",
                count,
                failure);
    }

    private Type valueType() {
        return arguments.get(0).type().withoutLowCardinality();
    }

    private WindowSpec unframed() {
        return new WindowSpec(over.partition(), over.order());
    }

    private void requireCount(int least, int most) {
        if (arguments.size() < least || arguments.size() > most) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function %s takes %s arguments, not %d"
                            .formatted(name, least == most ? least : least + " to " + most, arguments.size()));
        }
    }
}
