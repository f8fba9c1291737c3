package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;

/** Converts a value by printing it and parsing the text, for pairs of types that have no direct conversion. */
final class ConversionViaText {
    private final ColumnSlot source;
    private final ColumnSlot target;
    private final ValuePrinter printer;
    private final ValueParser parser;
    private final BytesColumn text = new BytesColumn();

    ConversionViaText(ColumnSlot source, ColumnSlot target, Settings settings) {
        this.source = source;
        this.target = target;
        printer = ValuePrinters.plain(source.type());
        parser = ValueParsers.forInput(target.type(), settings);
    }

    /** Adds a row of the source to the target. */
    void convert(int row) {
        text.truncate(0);
        printer.print(source.values(), row, text);
        text.endValue();
        parser.parse(text.data(), 0, text.end(0), target.values());
    }
}
