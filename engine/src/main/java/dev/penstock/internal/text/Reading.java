package dev.penstock.internal.text;

import static dev.penstock.internal.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.penstock.internal.error.ErrorCode.CANNOT_PARSE_TEXT;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;
import java.util.Locale;
import java.util.Optional;

/**
 * The options that text parsers follow, for a CAST or for an input format, and the errors that they throw.
 *
 * @param cast whether the text is a String in SQL, rather than a field of an input format
 * @param lossy whether a value that does not fit is wrapped or clamped, rather than refused
 */
record Reading(Settings settings, boolean cast, boolean lossy) {
    static final Reading CAST = new Reading(new Settings(FormatSettings.TABLE), true, true);

    static Reading input(Settings settings) {
        return new Reading(settings, false, settings.get(FormatSettings.ALLOW_LOSSY_VALUES));
    }

    DateTimeParser.Style dateTimeStyle() {
        return DateTimeParser.Style.valueOf(
                settings.get(FormatSettings.DATE_TIME_INPUT).toUpperCase(Locale.ROOT));
    }

    /** Throws if day and month could be swapped, unless {@code date_time_input_format} is set or this is a CAST. */
    void requireClearOrder(BestEffortTime time, ErrorCode code, byte[] bytes, int from, int to, Type type) {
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
    ErrorCode leftover() {
        return cast ? CANNOT_PARSE_TEXT : CANNOT_PARSE_INPUT_ASSERTION_FAILED;
    }

    /** Called before a value that does not fit is wrapped or clamped. Throws if that is not allowed. */
    void allowLoss(byte[] bytes, int from, int to, Type type) {
        if (!lossy) {
            throw ValueParsers.loss(type, Ascii.excerpt(bytes, from, to));
        }
    }

    static DataException cannotParse(ErrorCode code, byte[] bytes, int from, int to, Type type, String advice) {
        String typeName = type.kind() == Kind.ENUM ? "an element of the Enum" : type.toString();
        return new DataException(code, "Cannot parse " + Ascii.excerpt(bytes, from, to) + " as " + typeName + advice);
    }
}
