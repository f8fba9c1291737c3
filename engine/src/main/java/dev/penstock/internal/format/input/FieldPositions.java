package dev.penstock.internal.format.input;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.NameIndex;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Maps each position in a row to a field, for formats that give values by position, such as CSV. A header can change
 * the mapping.
 */
public final class FieldPositions {
    /** The most values that a row may have. */
    public static final int MAXIMUM_WIDTH = 100_000;

    private final RowBuffer rows;
    private final HeaderMatcher names;
    private final boolean usesNames;
    private final boolean usesTypes;
    private final int[] declared;
    private int[] fields;

    public FieldPositions(RowBuffer rows, Settings settings) {
        this.rows = rows;
        names = new HeaderMatcher(rows.fields(), settings);
        usesNames = settings.get(FormatSettings.USE_HEADER_NAMES);
        usesTypes = settings.get(FormatSettings.USE_HEADER_TYPES);
        declared = IntStream.range(0, rows.fields().size()).toArray();
        fields = declared;
    }

    public void reset() {
        fields = declared;
    }

    /** The field at each position, or {@link NameIndex#ABSENT} for a value to skip. The array is not to be changed. */
    public int[] fields() {
        return fields;
    }

    public int columnCount() {
        return declared.length;
    }

    /** Whether the columns come first, in their declared order. */
    public boolean isAsDeclared() {
        return fields.length >= declared.length
                && Arrays.equals(fields, 0, declared.length, declared, 0, declared.length);
    }

    /** The fields that have a position. */
    public static BitSet named(int[] fields) {
        BitSet named = new BitSet();
        for (int field : fields) {
            if (field != NameIndex.ABSENT) {
                named.set(field);
            }
        }
        return named;
    }

    /** What {@link #fields} would be under a header. */
    public int[] match(List<String> header) {
        return names.match(header);
    }

    /**
     * Whether a row that was not declared a header is one: it has all the columns' names, or nothing else. Names in
     * another spelling count only if they name all of several columns.
     */
    public boolean looksLikeNames(List<String> row) {
        List<String> columns = rows.fields().stream().map(InputField::name).toList();
        int named = named(match(row)).cardinality();
        return Set.copyOf(columns).containsAll(row)
                || Set.copyOf(row).containsAll(columns)
                || (named == columns.size() && named > 1);
    }

    public void useNames(List<String> header) {
        if (!usesNames) {
            return;
        }
        int[] named = match(header);
        BitSet seen = new BitSet();
        for (int position = 0; position < named.length; position++) {
            int field = named[position];
            if (field != NameIndex.ABSENT && seen.get(field)) {
                throw rows.duplicateFieldError(field);
            } else if (field != NameIndex.ABSENT) {
                seen.set(field);
            } else if (!header.get(position).isEmpty()) {
                rows.skipUnknownField(header.get(position));
            }
        }
        if (seen.isEmpty()) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The header %s names none of the columns. Set input_format_with_names_use_header = 0 to read by position"
                            .formatted(Ascii.excerpt(String.join(", ", header))));
        }
        fields = named;
    }

    public boolean looksLikeTypes(List<String> row) {
        return row.size() == fields.length && firstWrongType(row) < 0;
    }

    public void checkTypes(List<String> header) {
        if (!usesTypes) {
            return;
        }
        if (header.size() != fields.length) {
            throw new DataException(
                    INCORRECT_DATA, "The header has " + header.size() + " types for " + fields.length + " columns");
        }
        int position = firstWrongType(header);
        if (position >= 0) {
            String message =
                    "It has type %s, but the header says %s. Set input_format_with_types_use_header = 0 to ignore that"
                            .formatted(rows.fields().get(fields[position]).type(), Ascii.excerpt(header.get(position)));
            throw rows.withColumnName(fields[position], new DataException(INCORRECT_DATA, message));
        }
    }

    private int firstWrongType(List<String> header) {
        return IntStream.range(0, fields.length)
                .filter(position -> fields[position] != NameIndex.ABSENT)
                .filter(position ->
                        !rows.fields().get(fields[position]).type().toString().equals(header.get(position)))
                .findFirst()
                .orElse(-1);
    }

    public static int checkWidth(int width) {
        if (width > MAXIMUM_WIDTH) {
            throw new DataException(INCORRECT_DATA, "The row has more than the limit of " + MAXIMUM_WIDTH + " values");
        }
        return width;
    }
}
