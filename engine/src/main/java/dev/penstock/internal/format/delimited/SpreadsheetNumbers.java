package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_NUMBER;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.format.text.Ascii;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rewrites the numbers of one column from how spreadsheets show them, such as {@code ($1,234.50)}, to plain digits. */
final class SpreadsheetNumbers {
    private static final Pattern SHOWN = Pattern.compile("""
            (?<opening>\\()? (?<sign>[-+])? (?:(?<before>\\p{Sc})\\ ?)? (?<innerSign>-)?
            (?<digits>[0-9](?:[0-9.,'\\ ]*[0-9])?) (?<exponent>[eE][-+]?[0-9]{1,3})?
            (?<lastSign>-)? (?:\\ ?(?<after>\\p{Sc}))? (?<closing>\\))?""", Pattern.COMMENTS);

    /** Groups of three digits, or in India of two and then three. */
    private static final Pattern GROUPED =
            Pattern.compile("[1-9][0-9]{0,2}([.,' ])(?:(?:[0-9]{3}\\1)*|(?:[0-9]{2}\\1)+)[0-9]{3}");

    private static final Pattern UNGROUPED = Pattern.compile("[0-9]+");

    /** Excel shows a number of more digits as {@code 1.23457E+11}, and saves no more than it shows. */
    private static final int DIGITS_THAT_EXCEL_KEEPS = 11;

    private final boolean integer;
    private final boolean commaDelimited;
    private final DelimitedInputConventions conventions;
    private String currency = "";
    private int currencyInput;

    SpreadsheetNumbers(boolean integer, boolean commaDelimited, DelimitedInputConventions conventions) {
        this.integer = integer;
        this.commaDelimited = commaDelimited;
        this.conventions = conventions;
    }

    /** Whether the text is like {@code 1.234}, which means 1234 where the comma is the decimal separator. */
    static boolean mayBeGroupedByPoint(byte[] bytes, int from, int to) {
        int point = to - 4;
        if (point <= from || bytes[point] != '.') {
            return false;
        }
        int first = bytes[from] == '-' || bytes[from] == '+' ? from + 1 : from;
        return point - first <= 3 && bytes[first] != '0';
    }

    /** Gives the text back if it is no number. Throws a {@link DataException} if it could be either of two. */
    String plain(String text) {
        Matcher shown = SHOWN.matcher(text.replace('\u2212', '-').replace('\u2019', '\''));
        if (!shown.matches() || (shown.group("opening") == null) != (shown.group("closing") == null)) {
            return text;
        }
        int signs =
                count(shown, "opening") + count(shown, "sign") + count(shown, "innerSign") + count(shown, "lastSign");
        String digits = shown.group("digits");
        int separator = decimalSeparatorAt(digits, text);
        String whole = digits.substring(0, separator);
        String fraction = separator < digits.length() ? digits.substring(separator + 1) : "0";
        Matcher grouped = GROUPED.matcher(whole);
        boolean isGrouped = grouped.matches();
        if (signs > 1
                || !UNGROUPED.matcher(fraction).matches()
                || !(isGrouped || UNGROUPED.matcher(whole).matches())) {
            return text;
        }
        if (isGrouped && (grouped.group(1).equals(".") || grouped.group(1).equals(","))) {
            conventions.noteDecimalSeparator(grouped.group(1).equals(".") ? ',' : '.', text);
        }
        if (digits.startsWith(",", separator)) {
            conventions.noteDecimalSeparator(',', text);
        }
        noteCurrency(shown.group("before") == null ? shown.group("after") : shown.group("before"), text);
        String number = (signs == 1 && !"+".equals(shown.group("sign")) ? "-" : "")
                + (isGrouped ? whole.replace(grouped.group(1), "") : whole)
                + (separator < digits.length() ? "." + fraction : "")
                + (shown.group("exponent") == null ? "" : shown.group("exponent"));
        return integer ? wholeNumber(new BigDecimal(number), text) : number;
    }

    private static int count(Matcher shown, String group) {
        return shown.group(group) == null ? 0 : 1;
    }

    /** The position of the decimal separator, or the length if there is none. */
    private int decimalSeparatorAt(String digits, String text) {
        int last = Math.max(digits.lastIndexOf('.'), digits.lastIndexOf(','));
        if (last < 0 || digits.indexOf(digits.charAt(last)) < last) {
            return digits.length();
        }
        return GROUPED.matcher(digits).matches() && isGrouping(digits.charAt(last), text) ? digits.length() : last;
    }

    /** Decides on the only separator of a number such as {@code 1,234} or {@code 1.234}. */
    private boolean isGrouping(char separator, String text) {
        char known = conventions.decimalSeparator();
        if (separator == '.' && !integer && !conventions.isSeparatorGiven()) {
            if (conventions.assumePoint()) {
                return false;
            }
        } else if (known != DelimitedInputConventions.UNKNOWN) {
            return separator != known;
        } else if (separator == ',' && integer && commaDelimited) {
            return true;
        }
        throw new DataException(
                CANNOT_PARSE_NUMBER,
                "In %s, the %s could group thousands or start a fraction. Set %s to '.' or ','"
                        .formatted(
                                Ascii.excerpt(text),
                                separator == ',' ? "comma" : "point",
                                FormatSettings.DECIMAL_SEPARATOR.name()));
    }

    private void noteCurrency(@Nullable String symbol, String text) {
        if (symbol == null) {
            return;
        }
        if (currencyInput == conventions.inputNumber() && !currency.equals(symbol)) {
            throw new DataException(
                    CANNOT_PARSE_NUMBER,
                    "%s is in another currency than the earlier %s. Give the currency a column of its own"
                            .formatted(Ascii.excerpt(text), currency));
        }
        currency = symbol;
        currencyInput = conventions.inputNumber();
    }

    private static String wholeNumber(BigDecimal number, String text) {
        if (number.scale() < 0 && number.precision() - number.scale() > DIGITS_THAT_EXCEL_KEEPS) {
            throw new DataException(
                    CANNOT_PARSE_NUMBER,
                    Ascii.excerpt(text)
                            + " may have lost its last digits, as spreadsheets round a long number. Save it with all its digits");
        }
        return number.stripTrailingZeros().toPlainString();
    }
}
