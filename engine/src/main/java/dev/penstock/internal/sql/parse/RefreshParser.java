package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.UNKNOWN_SETTING;

import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Refresh;
import dev.penstock.internal.sql.syntax.Refresh.Interval;
import dev.penstock.internal.sql.syntax.Refresh.Kind;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;

/** Reads what follows REFRESH, in CREATE MATERIALIZED VIEW and in ALTER. */
record RefreshParser(TokenStream tokens, QueryParser queries) {
    private static final int LONGEST_YEARS = 1000;

    Refresh refresh() {
        SourcePosition place = tokens.place();
        Kind kind = tokens.at("DEPENDS ON")
                ? Kind.DEPENDENT
                : tokens.acceptOneOf(Kind.EVERY, Kind.AFTER)
                        .orElseThrow(() -> tokens.expected("EVERY, AFTER or DEPENDS ON"));
        Interval period = kind == Kind.DEPENDENT ? Interval.ZERO : interval();
        Interval offset = kind == Kind.EVERY && tokens.accept("OFFSET") ? interval() : Interval.ZERO;
        Interval spread = tokens.accept("RANDOMIZE FOR") ? interval() : Interval.ZERO;
        List<TableName> dependencies =
                tokens.accept("DEPENDS ON") ? tokens.commaSeparated(tokens::tableName) : List.of();
        if (period.equals(Interval.ZERO) && (kind == Kind.EVERY || dependencies.isEmpty())) {
            throw place.error(BAD_ARGUMENTS, "The period of a refresh must be at least 1 SECOND");
        }
        if (kind == Kind.EVERY && offset.leastSeconds() >= period.leastSeconds()) {
            throw place.error(BAD_ARGUMENTS, "OFFSET must be shorter than the period");
        }
        SettingsClause settings = queries.settings();
        settings.values().forEach(RefreshParser::checkSetting);
        return new Refresh(kind, period, offset, spread, dependencies, settings, tokens.accept("APPEND"), false);
    }

    private static void checkSetting(String name, Expression.Literal given) {
        if (name.equals("all_replicas") || name.startsWith("prefer_dependency_replica")) {
            throw given.place()
                    .error(NOT_IMPLEMENTED, "The refresh setting " + SqlQuoting.name(name) + " is not supported");
        }
        if (!Refresh.DEFAULT_SETTINGS.containsKey(name)) {
            throw given.place()
                    .error(
                            UNKNOWN_SETTING,
                            "Unknown refresh setting " + SqlQuoting.name(name)
                                    + Suggestions.hint(name, Refresh.DEFAULT_SETTINGS.keySet()));
        }
        int least = name.equals(Refresh.RETRIES) ? -1 : 0;
        if (!(given.value() instanceof BigInteger number) || number.bitLength() > 31 || number.intValue() < least) {
            throw given.place()
                    .error(
                            BAD_ARGUMENTS,
                            "Setting %s must be a whole number from %d to %d"
                                    .formatted(name, least, Integer.MAX_VALUE));
        }
    }

    private Interval interval() {
        SourcePosition place = tokens.place();
        long months = 0;
        long seconds = 0;
        do {
            long count = tokens.integer();
            IntervalType unit = IntervalType.named(tokens.peek().text())
                    .filter(named -> named.compareTo(IntervalType.SECOND) >= 0)
                    .orElseThrow(() -> tokens.expected("a unit from SECOND to YEAR"));
            tokens.next();
            if (unit.countsMonths()) {
                months += count * (unit.nanoseconds() / IntervalType.MONTH.nanoseconds());
            } else {
                seconds += count * (unit.nanoseconds() / IntervalType.SECOND.nanoseconds());
            }
            if (count < 0
                    || months > 12 * LONGEST_YEARS
                    || Duration.ofSeconds(seconds).toDays() > 366 * LONGEST_YEARS) {
                throw place.error(
                        BAD_ARGUMENTS, "An interval of a refresh must be from 0 to " + LONGEST_YEARS + " years");
            }
        } while (tokens.peek().form() == Token.Form.NUMBER);
        if (months > 0 && seconds > 0) {
            throw place.error(BAD_ARGUMENTS, "An interval cannot mix months or years with shorter units");
        }
        return new Interval(months, seconds);
    }
}
