package dev.penstock.internal.format.delimited;

import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.StepDecoder;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.text.Cursor;
import dev.penstock.internal.text.Escapes;
import dev.penstock.internal.text.NameIndex;
import java.util.List;

/** TSKV: TSV in which each value follows its name and an equals sign. */
public final class TskvDecoder extends StepDecoder {
    private static final byte[] MARKER = "tskv".getBytes(US_ASCII);

    private final Dialect dialect;
    private final Conventions conventions;
    private final NameIndex names;
    private final List<CellReader> readers;
    private final Cells pairs = new Cells();
    private final Cells value = new Cells();

    public TskvDecoder(List<InputField> fields, Settings settings) {
        super(fields, settings);
        dialect = new TsvDialect(false, false);
        conventions = new Conventions(settings);
        names = new NameIndex(fields.stream().map(InputField::name).toList());
        readers = fields.stream()
                .map(field -> new CellReader(field.type(), dialect, settings, conventions))
                .toList();
    }

    @Override
    protected void begin(boolean message) {
        readByteOrderMark();
        conventions.reset();
    }

    @Override
    protected boolean step() {
        if (input.peek() == Cursor.END) {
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
        Escapes.unescape(input, from, equals);
        int field = names.find(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
        if (field == NameIndex.ABSENT) {
            rows.allowUnknown(input.tokenBytes(), input.tokenFrom(), input.tokenTo());
            return;
        }
        if (!rows.claim(field)) {
            throw rows.repeated(field);
        }
        value.clear();
        value.add(equals + 1, to, Cells.BARE);
        try {
            readers.get(field).read(input, value, 0, rows, field);
        } catch (DataException e) {
            throw rows.blame(field, e);
        }
    }
}
