package dev.penstock.internal.format.text;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.format.text.UntypedValue.Form;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Chooses the type of a value that goes into a Dynamic, or into a path of a document that has no declared type. */
final class DynamicTypeInference {
    private static final Type PRECISE_TIME = new DateTime64Type(9, null);

    /** Each holds the values of those before it. */
    private static final List<Type> TIMES = List.of(SimpleType.DATE, DateTimeType.DATE_TIME, PRECISE_TIME);

    private static final Pattern TIME = Pattern.compile(
            "\\d{4}([-/])\\d\\d?\\1\\d\\d?([ T]\\d\\d:\\d\\d(?::\\d\\d(\\.\\d{1,9})?)?(?:Z|[-+]\\d\\d(?::?\\d\\d)?)?)?");

    private static final int LONGEST_TIME = "2000-01-01T00:00:00.000000000+00:00".length();

    /** A Float64 holds every integer of so many digits. */
    private static final int EXACT_FLOAT_DIGITS = 15;

    private static final int SAFE_INT64_DIGITS = 18;

    private final boolean infersDates;
    private final boolean infersTimes;
    private final BiPredicate<Type, UntypedValue> fits;

    /** @param fits says whether a type can hold a value unchanged */
    DynamicTypeInference(Settings settings, BiPredicate<Type, UntypedValue> fits) {
        infersDates = settings.get(FormatSettings.INFER_DATES);
        infersTimes = settings.get(FormatSettings.INFER_DATE_TIMES);
        this.fits = fits;
    }

    /**
     * @param objects the type that objects get
     * @param isInDocument whether the elements of arrays are Nullable even where none is NULL
     */
    Type of(UntypedValue value, JsonType objects, boolean isInDocument) {
        return switch (value.form()) {
            case NULL -> SimpleType.NOTHING;
            case BOOL -> SimpleType.BOOL;
            case NUMBER -> ofNumber(value);
            case STRING -> ofString(value);
            case ARRAY -> new ArrayType(ofElements(value.children(), objects, isInDocument));
            case OBJECT -> objects;
        };
    }

    /** A number that 64 bits cannot hold keeps its digits, as a wider integer or else as a String. */
    private Type ofNumber(UntypedValue number) {
        byte[] text = number.text().array();
        if (!isWhole(text)) {
            return Double.isInfinite(Double.parseDouble(number.text().toString()))
                    ? SimpleType.STRING
                    : FloatType.FLOAT64;
        }
        return text.length <= SAFE_INT64_DIGITS
                ? IntegerType.INT64
                : Stream.<Type>of(IntegerType.INT64, IntegerType.UINT64, WideIntegerType.INT256)
                        .filter(type -> fits.test(type, number))
                        .findFirst()
                        .orElse(SimpleType.STRING);
    }

    private static boolean isWhole(byte[] number) {
        return number[0] != '.' && Ascii.digitsEnd(number, 1, number.length) == number.length;
    }

    private Type ofString(UntypedValue string) {
        byte[] text = string.text().array();
        if (text.length > LONGEST_TIME || text.length < 5 || (text[4] != '-' && text[4] != '/')) {
            return SimpleType.STRING;
        }
        Matcher time = TIME.matcher(string.text().toString());
        if (!time.matches()) {
            return SimpleType.STRING;
        }
        boolean isDate = time.group(2) == null;
        if (isDate && infersDates && fits.test(SimpleType.DATE, string)) {
            return SimpleType.DATE;
        }
        if (!infersTimes || (isDate && !infersDates)) {
            return SimpleType.STRING;
        }
        if (!isDate && time.group(3) == null && fits.test(DateTimeType.DATE_TIME, string)) {
            return DateTimeType.DATE_TIME;
        }
        return fits.test(PRECISE_TIME, string) ? PRECISE_TIME : SimpleType.STRING;
    }

    private Type ofElements(List<UntypedValue> elements, JsonType objects, boolean isInDocument) {
        List<UntypedValue> present =
                elements.stream().filter(element -> element.form() != Form.NULL).toList();
        boolean hasNulls = present.size() < elements.size();
        if (present.isEmpty()) {
            return SimpleType.STRING.nullable();
        }
        if (present.stream().allMatch(element -> element.form() == Form.OBJECT)) {
            return hasNulls ? objects.nullable() : objects;
        }
        if (!hasNulls && present.stream().allMatch(element -> element.form() == Form.ARRAY)) {
            Type inner = ofElements(
                    present.stream().flatMap(array -> array.children().stream()).toList(), objects, isInDocument);
            return inner.isDynamic() ? inner : new ArrayType(inner);
        }
        if (!present.stream().allMatch(UntypedValue::isScalar)) {
            return DynamicType.DYNAMIC;
        }
        Type common = ofScalars(present, objects);
        return hasNulls || isInDocument ? common.nullable() : common;
    }

    private Type ofScalars(List<UntypedValue> values, JsonType objects) {
        Set<Type> types =
                values.stream().map(value -> of(value, objects, false)).collect(toSet());
        if (types.size() == 1) {
            return types.iterator().next();
        }
        if (values.stream().allMatch(value -> value.form() == Form.STRING)) {
            return Lists.reverse(TIMES).stream()
                    .filter(types::contains)
                    .findFirst()
                    .filter(time ->
                            TIMES.containsAll(types) && values.stream().allMatch(value -> fits.test(time, value)))
                    .orElse(SimpleType.STRING);
        }
        if (!values.stream().allMatch(value -> value.form() == Form.NUMBER)) {
            return DynamicType.DYNAMIC;
        }
        if (types.contains(FloatType.FLOAT64)) {
            return values.stream()
                            .map(value -> value.text().array())
                            .anyMatch(text -> isWhole(text) && text.length > EXACT_FLOAT_DIGITS)
                    ? DynamicType.DYNAMIC
                    : FloatType.FLOAT64;
        }
        return values.stream().allMatch(value -> fits.test(IntegerType.UINT64, value))
                ? IntegerType.UINT64
                : DynamicType.DYNAMIC;
    }
}
