package dev.penstock.internal.sql.function.time;

import static java.time.temporal.ChronoField.EPOCH_DAY;
import static java.time.temporal.ChronoField.YEAR;

import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalUnit;
import java.time.temporal.ValueRange;

/** A year without its last two digits, for which {@code java.time} has no field. */
enum CenturyField implements TemporalField {
    CENTURY;

    static final int YEARS = 100;

    @Override
    public TemporalUnit getBaseUnit() {
        return ChronoUnit.CENTURIES;
    }

    @Override
    public TemporalUnit getRangeUnit() {
        return ChronoUnit.FOREVER;
    }

    @Override
    public ValueRange range() {
        return ValueRange.of(0, 99);
    }

    @Override
    public ValueRange rangeRefinedBy(TemporalAccessor time) {
        return range();
    }

    @Override
    public boolean isDateBased() {
        return true;
    }

    @Override
    public boolean isTimeBased() {
        return false;
    }

    @Override
    public boolean isSupportedBy(TemporalAccessor time) {
        // A parsed year must not count as a parsed century.
        return time.isSupported(EPOCH_DAY);
    }

    @Override
    public long getFrom(TemporalAccessor time) {
        return time.getLong(YEAR) / YEARS;
    }

    @Override
    public <R extends Temporal> R adjustInto(R time, long century) {
        return YEAR.adjustInto(time, century * YEARS + time.getLong(YEAR) % YEARS);
    }
}
