package dev.penstock.internal.format.output;

import com.google.common.primitives.Doubles;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** The note that Pretty and Vertical put after a large number, such as {@code -- 12.35 million}. */
record ReadableNumberNotes(long threshold) {
    private static final List<String> UNITS =
            List.of("", " thousand", " million", " billion", " trillion", " quadrillion");

    static ReadableNumberNotes of(Settings settings) {
        return new ReadableNumberNotes(settings.get(FormatSettings.PRETTY_NOTE_THRESHOLD));
    }

    /** Empty for a value that gets no note. */
    String after(Type type, String printed) {
        Double number = type.bare().isNumber() || type.bare().isWideNumber() ? Doubles.tryParse(printed) : null;
        if (number == null || threshold == 0 || Math.abs(number) <= threshold) {
            return "";
        }
        double scaled = number;
        int unit = 0;
        for (; Math.abs(scaled) >= 1000 && unit < UNITS.size() - 1; unit++) {
            scaled /= 1000;
        }
        return " -- " + new BigDecimal(scaled).setScale(2, RoundingMode.HALF_UP) + UNITS.get(unit);
    }
}
