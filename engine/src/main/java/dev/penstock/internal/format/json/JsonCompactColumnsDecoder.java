package dev.penstock.internal.format.json;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;

/** JSONCompactColumns: an array that has an array for each column. The whole input is held, and read across. */
public final class JsonCompactColumnsDecoder extends IncrementalDecoder {
    private final JsonFieldReader values;

    /** Where the next value of each given column is. */
    private final int[] positions;

    private int givenColumns;
    private int rowsLeft;

    public JsonCompactColumnsDecoder(DecoderContext context) {
        super(context);
        values = new JsonFieldReader(rows, false, settings, new JsonSyntax(settings));
        positions = new int[rows.fields().size()];
    }

    @Override
    protected void begin() {
        readByteOrderMark();
        rowsLeft = 0;
    }

    @Override
    protected boolean step() {
        if (rowsLeft == 0) {
            input.peekAt(input.end());
            rowsLeft = input.peekAfterWhitespace() == TextCursor.END ? 0 : findColumns();
            return rowsLeft > 0;
        }
        for (int field = 0; field < givenColumns; field++) {
            input.moveTo(positions[field]);
            input.peekAfterWhitespace();
            rows.markSet(field);
            values.read(input, field);
            JsonSyntax.more(input, ']');
            positions[field] = input.position();
        }
        input.moveTo(input.end());
        rows.endRow();
        return --rowsLeft > 0;
    }

    /** Returns the number of rows. */
    private int findColumns() {
        int rowCount = 0;
        givenColumns = 0;
        for (boolean more = JsonSyntax.open(input, '[', ']'); more; more = JsonSyntax.more(input, ']')) {
            if (givenColumns == positions.length) {
                throw new DataException(INCORRECT_DATA, "The data has more than " + positions.length + " columns");
            }
            boolean any = JsonSyntax.open(input, '[', ']');
            positions[givenColumns] = input.position();
            int count = 0;
            for (; any; any = JsonSyntax.more(input, ']')) {
                JsonSyntax.skipValue(input);
                count++;
            }
            if (givenColumns > 0 && count != rowCount) {
                throw rows.withColumnName(
                        givenColumns,
                        new DataException(
                                INCORRECT_DATA, "It has " + count + " values, and the first has " + rowCount));
            }
            rowCount = count;
            givenColumns++;
        }
        if (input.peekAfterWhitespace() != TextCursor.END) {
            throw input.expected("the end of the data");
        }
        return rowCount;
    }
}
