package dev.penstock.internal.text;

import static dev.penstock.internal.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.penstock.internal.error.ErrorCode.CANNOT_PARSE_TEXT;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;

/**
 * The rules that parsers follow, and the errors that they give.
 *
 * @param cast whether the text is a String in SQL, rather than a field of an input format
 * @param lossy whether a value that does not fit is wrapped or clamped, rather than refused
 */
record Reading(Settings settings, boolean cast, boolean lossy) {
    static final Reading CAST = new Reading(new Settings(FormatSettings.TABLE), true, true);

    static Reading input(Settings settings) {
        return new Reading(settings, false, settings.get(FormatSettings.ALLOW_LOSSY_VALUES));
    }

    /** The code for text that is left over after a value. */
    ErrorCode leftover() {
        return cast ? CANNOT_PARSE_TEXT : CANNOT_PARSE_INPUT_ASSERTION_FAILED;
    }

    /** Passes only if a value that does not fit may be changed. */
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
