package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_TEXT;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.spi.ErrorCode;
import java.util.Locale;
import java.util.Optional;

/**
 * The options that text parsers follow, for a CAST or for an input format, and the errors that they throw.
 *
 * @param cast whether the text is a String in SQL, rather than a field of an input format
 * @param lossy whether a value that does not fit is wrapped or clamped, rather than refused
 */
record ParseRules(Settings settings, boolean cast, boolean lossy) {
    static final ParseRules CAST = new ParseRules(new Settings(FormatSettings.TABLE), true, true);

    static ParseRules input(Settings settings) {
        return new ParseRules(settings, false, settings.get(FormatSettings.ALLOW_LOSSY_VALUES));
    }

    DateTimeParser.Style dateTimeStyle() {
        return DateTimeParser.Style.valueOf(
                settings.get(FormatSettings.DATE_TIME_INPUT).toUpperCase(Locale.ROOT));
    }

    /** Throws if day and month could be swapped, unless {@code date_time_input_format} is set or this is a CAST. */
    void requireUnambiguousDate(BestEffortTime time, ErrorCode code, byte[] bytes, int from, int to, Type type) {
        if (time.isAmbiguous() && !cast && !settings.isGiven(FormatSettings.DATE_TIME_INPUT)) {
            throw cannotParse(
                    code,
                    bytes,
                    from,
                    to,
                    type,
                    ": the order of day and month is ambiguous. Set date_time_input_format to 'best_effort' if the day comes first, or to 'best_effort_us' if the month does, or write YYYY-MM-DD");
        }
    }

    /** Advice for a text that is no date or time, if it looks like the count of days that a spreadsheet keeps for one. */
    static Optional<String> serialNumberAdvice(byte[] bytes, int from, int to) {
        int end = Ascii.digitsEnd(bytes, from, to);
        return end - from == 5 && (end == to || bytes[end] == '.' || bytes[end] == ',')
                ? Optional.of(". If it is a spreadsheet's serial number, format the cells as dates and save them again")
                : Optional.empty();
    }

    /** The code for text that is left over after a value. */
    ErrorCode trailingTextCode() {
        return cast ? CANNOT_PARSE_TEXT : CANNOT_PARSE_INPUT_ASSERTION_FAILED;
    }

    /** Called before a value that does not fit is wrapped or clamped. Throws if that is not allowed. */
    void requireLossAllowed(byte[] bytes, int from, int to, Type type) {
        if (!lossy) {
            throw ValueParsers.lossyValueError(type, Ascii.excerpt(bytes, from, to));
        }
    }

    static DataException cannotParse(ErrorCode code, byte[] bytes, int from, int to, Type type, String advice) {
        String typeName = type.kind() == TypeKind.ENUM ? "an element of the Enum" : type.toString();
        return new DataException(code, "Cannot parse " + Ascii.excerpt(bytes, from, to) + " as " + typeName + advice);
    }
}
