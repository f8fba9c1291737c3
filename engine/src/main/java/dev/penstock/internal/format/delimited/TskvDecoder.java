package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.BackslashEscapes;
import dev.penstock.internal.format.text.NameIndex;
import dev.penstock.internal.format.text.TextCursor;
import java.util.List;

/** TSKV: TSV in which each value follows its name and an equals sign. */
public final class TskvDecoder extends IncrementalDecoder {
    private static final byte[] MARKER = "tskv".getBytes(US_ASCII);

    private final DelimitedDialect dialect;
    private final DelimitedInputConventions conventions;
    private final NameIndex names;
    private final List<CellReader> readers;
    private final LineCells pairs = new LineCells();
    private final LineCells value = new LineCells();

    public TskvDecoder(DecoderContext context) {
        super(context);
        dialect = new TsvDialect(false, false);
        conventions = new DelimitedInputConventions(settings);
        names = new NameIndex(rows.fields().stream().map(InputField::name).toList());
        readers = rows.fields().stream()
                .map(field -> new CellReader(field.type(), dialect, settings, conventions))
                .toList();
    }

    @Override
    protected void begin() {
        readByteOrderMark();
        conventions.reset();
    }

    @Override
    protected boolean step() {
        if (input.peek() == TextCursor.END) {
            return false;
        }
        dialect.split(input, pairs);
        for (int pair = 0; pair < pairs.size(); pair++) {
            if (!pairs.isEmpty(pair) && !pairs.is(pair, input.bytes(), MARKER)) {
                readPair(pairs.start(pair), pairs.end(pair));
            }
        }
        rows.endRow();
        return true;
    }

    @Override
    protected boolean skipBadRow(int stepFrom) {
        input.moveTo(stepFrom);
        input.skipLine();
        return true;
    }

    private void readPair(int from, int to) {
        byte[] bytes = input.bytes();
        int equals = Ascii.find(bytes, from, to, '=', '\\');
        while (equals < to && bytes[equals] == '\\') {
            equals = Ascii.find(bytes, Math.min(equals + 2, to), to, '=', '\\');
        }
        if (equals == to) {
            throw new DataException(INCORRECT_DATA, "Expected name=value, but found " + Ascii.excerpt(bytes, from, to));
        }
        BackslashEscapes.unescape(input, from, equals);
        int field = names.find(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        if (field == NameIndex.ABSENT) {
            rows.skipUnknownField(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
            return;
        }
        if (!rows.markSet(field)) {
            throw rows.duplicateFieldError(field);
        }
        value.clear();
        value.add(equals + 1, to, LineCells.BARE);
        try {
            readers.get(field).read(input, value, 0, rows, field);
        } catch (DataException e) {
            throw rows.withColumnName(field, e);
        }
    }
}
