package dev.penstock.internal.format.input;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The block that a decoder is building: the finished rows, and the current row, whose fields may be set in any order.
 */
public final class RowBuffer {
    /** A block that gets this far is likely to grow as large as the one before it. */
    private static final int ROWS_BEFORE_RESERVING = 4096;

    private final List<InputField> fields;
    private final List<Consumer<Column>> nullValues;
    private final @Nullable Object[] defaults;
    private final int[] fieldsWithDefault;
    private final boolean usesDefaults;
    private final boolean nullAsDefault;
    private final boolean skipsUnknownFields;
    private final DecodedSizeLimit sizeLimit = new DecodedSizeLimit(this::sizeBytes);
    private final UnknownKeyCounter unknownKeys = new UnknownKeyCounter();
    private final UnknownKeyCounter.Scope unknownFields = unknownKeys.scope(List.of(), "");
    private final Column[] columns;
    private final LongColumn[] omissions;
    private int count;
    private long previousBlockBytes;

    /** Numbers each attempt at a row, so that nothing has to be cleared between rows. */
    private long attempt = 1;

    private final long[] setIn;
    private final long[] omittedIn;
    private int setCount;

    RowBuffer(List<InputField> fields, Settings settings) {
        this.fields = List.copyOf(fields);
        nullValues = fields.stream()
                .map(field -> ValueParsers.forNull(field.type(), settings))
                .toList();
        defaults = fields.stream().map(field -> DefaultValues.of(field.type())).toArray();
        fieldsWithDefault = IntStream.range(0, fields.size())
                .filter(i -> fields.get(i).hasDefault())
                .toArray();
        usesDefaults = settings.get(FormatSettings.DEFAULTS_FOR_OMITTED_FIELDS);
        nullAsDefault = settings.get(FormatSettings.NULL_AS_DEFAULT);
        skipsUnknownFields = settings.get(FormatSettings.SKIP_UNKNOWN_FIELDS);
        columns = new Column[fields.size()];
        omissions = new LongColumn[fieldsWithDefault.length];
        setIn = new long[fields.size()];
        omittedIn = new long[fields.size()];
        startBlock();
    }

    public List<InputField> fields() {
        return fields;
    }

    public Column column(int field) {
        return columns[field];
    }

    /**
     * Marks a field of the current row as set, before the caller appends its value. Returns false if it was set
     * already.
     */
    public boolean markSet(int field) {
        if (setIn[field] == attempt) {
            return false;
        }
        setIn[field] = attempt;
        setCount++;
        return true;
    }

    public boolean isSet(int field) {
        return setIn[field] == attempt;
    }

    public boolean isRowEmpty() {
        return setCount == 0;
    }

    /** Marks all fields of the current row as set. */
    public void markAllSet() {
        setCount = columns.length;
    }

    public boolean isRowFull() {
        return setCount == columns.length;
    }

    /** Gives a field that is marked as set its default, in place of any partial value. */
    public void omit(int field) {
        columns[field].truncate(count);
        addDefault(field);
    }

    private void addDefault(int field) {
        columns[field].append(defaults[field]);
        omittedIn[field] = attempt;
    }

    /** Gives a field that is marked as set the value that a NULL in the input becomes. */
    public void addNull(int field) {
        InputField declared = fields.get(field);
        if (declared.hasDefault() && nullAsDefault && !declared.type().isNullable()) {
            addDefault(field);
        } else {
            nullValues.get(field).accept(columns[field]);
        }
    }

    public void endRow() {
        if (!isRowFull()) {
            for (int field = 0; field < columns.length; field++) {
                if (setIn[field] != attempt) {
                    addDefault(field);
                }
            }
        }
        for (int i = 0; i < omissions.length; i++) {
            omissions[i].add(usesDefaults && omittedIn[fieldsWithDefault[i]] == attempt ? 1 : 0);
        }
        attempt++;
        setCount = 0;
        if (++count == ROWS_BEFORE_RESERVING && previousBlockBytes > 0) {
            reserve();
        }
    }

    private void reserve() {
        double factor = (double) previousBlockBytes / sizeBytes();
        allColumns().forEach(column -> column.expectGrowth(factor));
        previousBlockBytes = 0;
    }

    public UnknownKeyCounter unknownKeys() {
        return unknownKeys;
    }

    /** Called for an input field that matches no column. Counts it, or throws unless such fields may be skipped. */
    public void skipUnknownField(byte[] name, int from, int to) {
        requireUnknownFieldsAllowed(name, from, to);
        unknownFields.count(name, from, to);
    }

    public void skipUnknownField(String name) {
        byte[] bytes = name.getBytes(UTF_8);
        skipUnknownField(bytes, 0, bytes.length);
    }

    /** For a decoder that counts unknown keys itself. */
    public void requireUnknownFieldsAllowed(byte[] name, int from, int to) {
        if (!skipsUnknownFields) {
            String hint = Suggestions.hint(
                    new String(name, from, to - from, UTF_8),
                    fields.stream().map(InputField::name).toList());
            throw new DataException(
                    INCORRECT_DATA,
                    "No column is named %s%s. Set input_format_skip_unknown_fields = 1 to skip such fields"
                            .formatted(Ascii.excerpt(name, from, to), hint));
        }
    }

    /** Adds the name of the field's column to an error. */
    public DataException withColumnName(int field, DataException error) {
        return error.within("Column " + SqlQuoting.name(fields.get(field).name()));
    }

    public DataException duplicateFieldError(int field) {
        return withColumnName(field, new DataException(INCORRECT_DATA, "It is given twice"));
    }

    DecodedSizeLimit sizeLimit() {
        return sizeLimit;
    }

    int count() {
        return count;
    }

    long sizeBytes() {
        long bytes = (long) Long.BYTES * count * omissions.length;
        for (Column column : columns) {
            bytes += column.sizeBytes();
        }
        return bytes;
    }

    /** Forgets all but the first rows, and whatever was begun of the next. */
    void truncate(int rows) {
        allColumns().forEach(column -> column.truncate(rows));
        count = rows;
        attempt++;
        setCount = 0;
    }

    /** Gives back the room that forgotten rows took. */
    void shrink() {
        int[] kept = IntStream.range(0, count).toArray();
        Arrays.setAll(columns, field -> watched(columns[field].take(kept), field));
        Arrays.setAll(omissions, i -> omissions[i].take(kept));
    }

    Block takeBlock() {
        Block block = new Block(allColumns().toList(), count);
        previousBlockBytes = sizeBytes();
        startBlock();
        return block;
    }

    void reuse(Block taken) {
        if (count == 0) {
            Arrays.setAll(columns, taken::column);
            truncate(0);
            previousBlockBytes = 0;
        }
    }

    private Stream<Column> allColumns() {
        return Stream.concat(Arrays.stream(columns), Arrays.stream(omissions));
    }

    private void startBlock() {
        Arrays.setAll(columns, field -> watched(Column.of(fields.get(field).type()), field));
        Arrays.setAll(omissions, i -> new LongColumn());
        count = 0;
    }

    private Column watched(Column column, int field) {
        sizeLimit.watch(column, fields.get(field).type());
        return column;
    }
}
