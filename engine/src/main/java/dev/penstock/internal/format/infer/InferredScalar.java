package dev.penstock.internal.format.infer;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.ValueParsers;
import java.math.BigInteger;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The candidate types for a sampled scalar value. A column gets the first candidate that fits all its values. */
enum InferredScalar {
    BOOL(SimpleType.BOOL),
    SIGNED(IntegerType.INT64),
    UNSIGNED(IntegerType.UINT64),
    FLOAT(FloatType.FLOAT64),
    DATE(SimpleType.DATE),
    DATE32(SimpleType.DATE32),
    SECONDS(DateTimeType.DATE_TIME),
    MILLIS(new DateTime64Type(3, null)),
    MICROS(new DateTime64Type(6, null)),
    NANOS(new DateTime64Type(9, null));

    private static final Pattern INTEGER = Pattern.compile("-?(0|[1-9][0-9]{0,19})");
    private static final Pattern FRACTION =
            Pattern.compile("-?(0|[1-9][0-9]*)(?=[.eE])(\\.[0-9]+)?([eE][-+]?[0-9]{1,3})?");

    /** The spellings that have one order everywhere. With slashes and the year last, a later value could be ambiguous. */
    private static final String DAY = "[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}|[0-9]{2}\\.[0-9]{2}\\.[0-9]{4}"
            + "|[0-9]{1,2}[- ](?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[- ][0-9]{4}";

    private static final Pattern TIME = Pattern.compile(
            "(" + DAY + ")([ T][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\\.([0-9]{1,9}))?(?:Z|[-+][0-9]{2}(?::?[0-9]{2})?)?)?");
    private static final int EXACT_FLOAT_BITS = 53;

    @SuppressWarnings("ImmutableEnumChecker") // Types never change.
    final Type type;

    InferredScalar(Type type) {
        this.type = type;
    }

    /** The types that hold a number or a truth value unchanged. A zero in front makes it text, as in a postal code. */
    static Set<InferredScalar> ofLiteral(String text) {
        Set<InferredScalar> fitting = EnumSet.noneOf(InferredScalar.class);
        if (text.equals("true") || text.equals("false")) {
            fitting.add(BOOL);
        } else if (INTEGER.matcher(text).matches()) {
            BigInteger number = new BigInteger(text);
            if (number.bitLength() < Long.SIZE) {
                fitting.add(SIGNED);
            }
            if (!text.startsWith("-") && number.bitLength() <= Long.SIZE) {
                fitting.add(UNSIGNED);
            }
            if (number.bitLength() <= EXACT_FLOAT_BITS) {
                fitting.add(FLOAT);
            }
        } else if (FRACTION.matcher(text).matches() && Double.isFinite(Double.parseDouble(text))) {
            fitting.add(FLOAT);
        }
        return fitting;
    }

    /** The types that hold a date or a time unchanged, among some candidates. The decoder's own parsers decide. */
    static Set<InferredScalar> ofText(String text, Set<InferredScalar> candidates, Settings settings) {
        Set<InferredScalar> fitting = EnumSet.noneOf(InferredScalar.class);
        Matcher time = TIME.matcher(text);
        if (!candidates.isEmpty() && time.matches()) {
            int digits = time.group(3) == null ? 0 : time.group(3).length();
            candidates.stream()
                    .filter(each -> each.type instanceof ZonedType zoned
                            ? zoned.scale() >= digits
                            : each.type.isDate() && time.group(2) == null)
                    .filter(each -> each.parses(text, settings))
                    .forEach(fitting::add);
        }
        return fitting;
    }

    private boolean parses(String text, Settings settings) {
        try {
            ValueParsers.forInput(type, settings).parseBoxed(type, Bytes.of(text));
            return true;
        } catch (DataException e) {
            return false;
        }
    }
}
