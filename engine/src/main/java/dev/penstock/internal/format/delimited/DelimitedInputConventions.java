package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_NUMBER;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.text.Ascii;

/**
 * What has been learned so far about one CSV or TSV input, such as its decimal separator and whether it has a header. A
 * later value must not contradict it.
 */
final class DelimitedInputConventions {
    /** No decimal separator is known. */
    static final char UNKNOWN = 0;

    private final char given;
    private char decimalSeparator;
    private boolean assumedPoint;
    private boolean headed;
    private int inputNumber;

    DelimitedInputConventions(Settings settings) {
        String separator = settings.get(FormatSettings.DECIMAL_SEPARATOR);
        given = separator.length() == 1 ? separator.charAt(0) : UNKNOWN;
    }

    void reset() {
        decimalSeparator = given;
        assumedPoint = false;
        headed = false;
        inputNumber++;
    }

    /** Changes with each input, so that a column can tell when to forget what it has seen. */
    int inputNumber() {
        return inputNumber;
    }

    void noteHeader() {
        headed = true;
    }

    boolean hasHeader() {
        return headed;
    }

    char decimalSeparator() {
        return decimalSeparator;
    }

    boolean isSeparatorGiven() {
        return given != UNKNOWN;
    }

    /** Says whether a number such as {@code 1.234} may be read as ClickHouse reads it, and notes that it was. */
    boolean assumePoint() {
        assumedPoint |= decimalSeparator != ',';
        return decimalSeparator != ',';
    }

    /** Notes the decimal separator that a number has, or that its grouping implies. */
    void noteDecimalSeparator(char separator, String number) {
        if (decimalSeparator == UNKNOWN ? separator == ',' && assumedPoint : decimalSeparator != separator) {
            throw new DataException(
                    CANNOT_PARSE_NUMBER,
                    "%s is written for a decimal %s, but %s. Write all numbers one way, and set %s to match"
                            .formatted(
                                    Ascii.excerpt(number),
                                    separator == ',' ? "comma" : "point",
                                    isSeparatorGiven()
                                            ? "the setting says otherwise"
                                            : "an earlier number was read the other way",
                                    FormatSettings.DECIMAL_SEPARATOR.name()));
        }
        decimalSeparator = separator;
    }
}
