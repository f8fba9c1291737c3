package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.INVALID_WITH_FILL_EXPRESSION;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The range of values of one WITH FILL key. As a kernel, it takes the values that are present and returns those that
 * are missing.
 */
public final class FillRange implements Kernel {
    private static final int MAXIMUM_VALUES = 1_000_000;

    private final Type type;
    private final int direction;
    private final @Nullable Object from;
    private final @Nullable Object to;
    private final UnaryOperator<Object> next;

    /** The terms are those of FROM, TO and STEP. */
    public FillRange(
            SortKey key, @Nullable Term from, @Nullable Term to, @Nullable Term step, FunctionContext environment) {
        this.type = key.term().type().bare();
        this.direction = key.descending() ? -1 : 1;
        if (!type.isNumber() && !type.isDate() && !type.isDateTime()) {
            throw invalid("cannot fill a column of type " + type);
        }
        this.from = from == null ? null : end(from, environment);
        this.to = to == null ? null : end(to, environment);
        Term stride = step == null ? Constant.of(direction) : step;
        Number amount = (Number)
                constant(stride.type().bare() instanceof IntervalType ? stride : asNumber(stride), environment);
        if (Math.signum(amount.doubleValue()) != direction) {
            throw invalid("needs a STEP that is " + (key.descending() ? "negative for DESC" : "positive for ASC"));
        }
        this.next = stride.type().bare() instanceof IntervalType unit
                ? byInterval(unit, amount.longValue())
                : byNumber(amount);
    }

    private Object end(Term term, FunctionContext environment) {
        Type given = term.type().bare();
        boolean fits = type.isInteger() ? given.isInteger() : type.isNumber() ? given.isNumber() : !given.isText();
        if (!fits) {
            throw invalid("cannot fill a column of type " + type + " from or to a " + given);
        }
        // The end may lie just beyond a narrow integer type.
        return constant(type.isInteger() ? term : Casts.to(type, term), environment);
    }

    /** In the units that values of the type are boxed in. */
    private Term asNumber(Term step) {
        if (!step.type().bare().isNumber()) {
            throw invalid("needs a number or an interval for its STEP");
        }
        if (type instanceof ZonedType time) {
            return Casts.to(new DecimalType(DecimalType.MAXIMUM_PRECISION, time.scale()), step);
        }
        if (!step.type().bare().isInteger() && (type.isInteger() || type.isDate())) {
            throw invalid("needs a whole STEP for a column of type " + type);
        }
        return Casts.to(type.isInteger() || type.isDate() ? INT64 : type, step);
    }

    private static UnaryOperator<Object> byNumber(Number step) {
        return value -> {
            if (value instanceof BigInteger number) {
                return number.add((BigInteger) step);
            }
            return value instanceof Double number
                    ? (Object) (number + step.doubleValue())
                    : (Object) ((Long) value + step.longValue());
        };
    }

    private UnaryOperator<Object> byInterval(IntervalType unit, long count) {
        ChronoUnit period = switch (unit) {
            case NANOSECOND -> ChronoUnit.NANOS;
            case MICROSECOND -> ChronoUnit.MICROS;
            case MILLISECOND -> ChronoUnit.MILLIS;
            case QUARTER -> ChronoUnit.MONTHS;
            default -> ChronoUnit.valueOf(unit.name() + "S");
        };
        if (Math.abs(count) > Integer.MAX_VALUE || (period.isDateBased() && Math.abs(count) > MAXIMUM_VALUES)) {
            throw invalid("cannot take so long a STEP");
        }
        long amount = unit == IntervalType.QUARTER ? count * 3 : count;
        if (type.isDate() && period.isDateBased()) {
            return day -> LocalDate.ofEpochDay((Long) day).plus(amount, period).toEpochDay();
        }
        if (!(type instanceof ZonedType time)) {
            throw invalid("cannot step through " + type + " by " + unit);
        }
        Duration tick = Duration.ofSeconds(1).dividedBy(time.ticksPerSecond());
        return ticks -> Duration.between(
                        Instant.EPOCH,
                        Instant.EPOCH
                                .plus(tick.multipliedBy((Long) ticks))
                                .atZone(time.zone())
                                .plus(amount, period)
                                .toInstant())
                .dividedBy(tick);
    }

    /** The value of this key in a row that was added for an earlier key. */
    Term start(Type columnType) {
        return from == null ? Constant.defaultOf(columnType) : new Constant(columnType, from);
    }

    public boolean hasBothEnds() {
        return from != null && to != null;
    }

    @Override
    public Object compute(Object[] arguments) {
        TreeSet<Object> present = new TreeSet<>(this::compare);
        ((List<?>) arguments[0])
                .stream()
                        .filter(value -> !(value instanceof Double number && !Double.isFinite(number)))
                        .forEach(present::add);
        List<Object> missing = new ArrayList<>();
        if (present.isEmpty() && !hasBothEnds()) {
            return missing;
        }
        Object end = to == null ? present.last() : to;
        for (Object value = from == null ? present.first() : from; compare(value, end) < 0; ) {
            if (!present.contains(value) && fits(value)) {
                missing.add(value);
            }
            if (missing.size() > MAXIMUM_VALUES) {
                throw new DataException(
                        LIMIT_EXCEEDED,
                        "WITH FILL may add " + MAXIMUM_VALUES + " rows. Give it a larger STEP or a shorter range");
            }
            Object following = next.apply(value);
            if (compare(following, value) <= 0 || !fits(value)) {
                break;
            }
            value = following;
        }
        return missing;
    }

    private boolean fits(Object value) {
        return !(type instanceof IntegerType integer) || integer.wrap((Long) value) == (Long) value;
    }

    private int compare(Object left, Object right) {
        if (left instanceof Long number) {
            return direction
                    * (type == UINT64 ? Long.compareUnsigned(number, (Long) right) : number.compareTo((Long) right));
        }
        return direction
                * (left instanceof Double number
                        ? number.compareTo((Double) right)
                        : ((BigInteger) left).compareTo((BigInteger) right));
    }

    private static Object constant(Term term, FunctionContext environment) {
        Object value = term.traits().isConstant() ? environment.evaluate(term) : null;
        if (value == null) {
            throw invalid("needs constants for FROM, TO and STEP");
        }
        return value;
    }

    private static PenstockException invalid(String problem) {
        return new PenstockException(INVALID_WITH_FILL_EXPRESSION, "WITH FILL " + problem);
    }
}
