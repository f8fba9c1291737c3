package dev.penstock;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.Field;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One row of a result. It is immutable, and stays valid after its query has ended.
 *
 * <table>
 * <caption>The classes of values</caption>
 * <tr><td>Int8, Int16, Int32, UInt8, UInt16<td>{@link Integer}
 * <tr><td>UInt32, Int64, intervals<td>{@link Long}
 * <tr><td>UInt64 and wider<td>{@link BigInteger}
 * <tr><td>Bool, Float32, Float64, Decimal<td>{@link Boolean}, {@link Float}, {@link Double}, {@link BigDecimal}
 * <tr><td>String, FixedString, Enum<td>{@link String}
 * <tr><td>Date, Date32<td>{@link java.time.LocalDate}
 * <tr><td>DateTime, DateTime64<td>{@link java.time.ZonedDateTime}, in the column's zone
 * <tr><td>UUID; IPv4, IPv6<td>{@link java.util.UUID}; {@link java.net.InetAddress}
 * <tr><td>Array, Tuple<td>{@link List}
 * <tr><td>Map<td>{@link java.util.Map}, in order. Of a repeated key it has the first value
 * <tr><td>NULL<td>null
 * </table>
 */
public final class Row {
    private final List<Field> fields;
    private final Block block;
    private final int index;

    Row(List<Field> fields, Block block, int index) {
        this.fields = fields;
        this.block = block;
        this.index = index;
    }

    /** The names of the columns, in order. */
    public List<String> names() {
        return fields.stream().map(Field::name).toList();
    }

    /** ClickHouse's names of the columns' types, in order. */
    public List<String> types() {
        return fields.stream().map(field -> field.type().toString()).toList();
    }

    /** The values, in order. */
    public List<@Nullable Object> values() {
        return IntStream.range(0, fields.size()).mapToObj(this::get).toList();
    }

    /** The value in a column, which is counted from 0. */
    public @Nullable Object get(int column) {
        return JavaValues.of(fields.get(column).type(), block.column(column).get(index));
    }

    /**
     * The value in a column, as its own class. {@code byte[].class} gives the bytes of a string, which need not be UTF-8.
     *
     * @throws IllegalArgumentException if no column has the name
     * @throws ClassCastException if the value is of another class
     */
    public <T> @Nullable T get(String name, Class<T> type) {
        int column = column(name);
        if (type == byte[].class
                && fields.get(column).type().bare().isText()
                && block.column(column).get(index) instanceof Bytes bytes) {
            return type.cast(bytes.array().clone());
        }
        return type.cast(get(column));
    }

    /**
     * The value in a column of any integer type, such as the UInt64 of {@code count()}.
     *
     * @throws ArithmeticException if it does not fit
     * @throws ClassCastException if it is NULL, or no integer
     */
    public long getLong(String name) {
        Object value = get(column(name));
        if (value instanceof Integer || value instanceof Long) {
            return ((Number) value).longValue();
        }
        if (value instanceof BigInteger wide) {
            return wide.longValueExact();
        }
        throw new ClassCastException("Column " + name + " holds " + value + ", which is no integer");
    }

    private int column(String name) {
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).name().equals(name)) {
                return i;
            }
        }
        throw new IllegalArgumentException("The result has no column " + name + ". It has " + names());
    }

    @Override
    public String toString() {
        return values().toString();
    }
}
