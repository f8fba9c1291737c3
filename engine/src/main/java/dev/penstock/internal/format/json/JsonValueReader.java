package dev.penstock.internal.format.json;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.TextValueReader;
import dev.penstock.internal.format.text.ValueParser;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON value that is not {@code null}. Nearly all values are plain: a string with no escape, or a short run of
 * digits. Those are read straight from the bytes, and the rest by a general reader.
 */
final class JsonValueReader implements TextValueReader {
    /** The value is not plain, and nothing was read. */
    static final int NOT_PLAIN = -1;

    private static final long ZEROS = 0x3030303030303030L;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(Long.BYTES + 1).toArray();

    private final TextValueReader general;
    private final boolean string;
    private final @Nullable RepeatedTimeCache lastTime;
    private final @Nullable ValueParser quoted;

    /** Negative where the type is no integer. */
    private final long largestInteger;

    /**
     * @param type a bare type
     * @param quoted reads the text of a plain string, if the type needs no more care than that
     */
    JsonValueReader(Type type, @Nullable ValueParser quoted, TextValueReader general) {
        this.general = general;
        this.quoted = quoted;
        string = type.kind() == TypeKind.STRING;
        lastTime = type.isDateTime() ? new RepeatedTimeCache() : null;
        largestInteger = type instanceof IntegerType integer
                ? integer.maximum().min(IntegerType.INT64.maximum()).longValue()
                : -1;
    }

    @Override
    public void read(TextCursor input, Column column) {
        int end = readPlain(input.bytes(), input.position(), input.end(), column);
        if (end == NOT_PLAIN) {
            general.read(input, present(column));
        } else {
            input.moveTo(end);
        }
    }

    /** Returns where the value ends, which is before the end of the range, or else {@link #NOT_PLAIN}. */
    int readPlain(byte[] bytes, int from, int to, Column column) {
        if (from >= to || bytes[from] != '"') {
            return largestInteger < 0 ? NOT_PLAIN : readDigits(bytes, from, to, column);
        }
        if (lastTime != null && lastTime.isAt(bytes, from, to)) {
            ((LongColumn) present(column)).add(lastTime.value());
            return from + RepeatedTimeCache.LENGTH;
        }
        int quote = Ascii.find(bytes, from + 1, to, '"', '\\');
        if (quote + 1 >= to || bytes[quote] != '"') {
            return NOT_PLAIN;
        }
        if (string) {
            ((BytesColumn) present(column)).add(bytes, from + 1, quote);
        } else if (quoted != null && quote > from + 1) {
            quoted.parse(bytes, from + 1, quote, present(column));
            if (lastTime != null && quote + 1 - from == RepeatedTimeCache.LENGTH) {
                LongColumn times = (LongColumn) present(column);
                lastTime.remember(bytes, from, times.getLong(times.size() - 1));
            }
        } else {
            return NOT_PLAIN;
        }
        return quote + 1;
    }

    /** Reads up to sixteen digits, a word at a time. */
    private int readDigits(byte[] bytes, int from, int to, Column column) {
        if (from >= bytes.length - 2 * Long.BYTES) {
            return NOT_PLAIN;
        }
        long word = LittleEndianWords.get(bytes, from) ^ ZEROS;
        int digits = digitCount(word);
        long value = number(word, digits);
        if (digits == Long.BYTES) {
            word = LittleEndianWords.get(bytes, from + Long.BYTES) ^ ZEROS;
            int more = digitCount(word);
            value = value * POWERS_OF_TEN[more] + number(word, more);
            digits += more;
        }
        int end = from + digits;
        if (digits == 0
                || end >= to
                || value > largestInteger
                || (bytes[end] != ',' && TextCursor.isTokenCharacter(bytes[end]))) {
            return NOT_PLAIN;
        }
        ((LongColumn) present(column)).add(value);
        return end;
    }

    private static int digitCount(long word) {
        return Long.numberOfTrailingZeros(Ascii.markBytesAboveNine(word)) >>> 3;
    }

    /** Joins the first digits of a word into pairs, the pairs into fours, and the fours into one number. */
    private static long number(long word, int digits) {
        long joined = digits == 0 ? 0 : word << (Long.SIZE - Byte.SIZE * digits);
        joined = (joined * 10 + (joined >>> 8)) & 0x00FF00FF00FF00FFL;
        joined = (joined * 100 + (joined >>> 16)) & 0x0000FFFF0000FFFFL;
        return (joined * 10_000 + (joined >>> 32)) & 0xFFFFFFFFL;
    }

    private static Column present(Column column) {
        return column instanceof NullableColumn nullable ? nullable.values() : column;
    }
}
