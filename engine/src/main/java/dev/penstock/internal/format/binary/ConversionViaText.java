package dev.penstock.internal.format.binary;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.util.function.IntConsumer;

/** Converts a value by printing it and parsing the text, for pairs of types that have no direct conversion. */
public final class ConversionViaText {
    private ConversionViaText() {}

    /**
     * Adds a row of the source to the target.
     *
     * @param trimsPadding whether to drop the zero bytes at the end of the text
     */
    public static IntConsumer of(ColumnSlot source, ColumnSlot target, Settings settings, boolean trimsPadding) {
        ValuePrinter printer = ValuePrinters.plain(source.type());
        ValueParser parser = ValueParsers.forInput(target.type(), settings);
        BytesColumn text = new BytesColumn();
        return row -> {
            text.truncate(0);
            printer.print(source.values(), row, text);
            text.endValue();
            int end = text.end(0);
            while (trimsPadding && end > 0 && text.data()[end - 1] == 0) {
                end--;
            }
            parser.parse(text.data(), 0, end, target.values());
        };
    }
}
