package dev.penstock.internal.format.binary;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A reference to a column of the current block, or to a nested column such as an array's elements. Readers and writers
 * are built once for a schema and hold slots, which are bound again to each new block.
 */
public final class ColumnSlot {
    private final String name;
    private final Type declared;
    private final Type type;
    private final List<ColumnSlot> tupleElements;
    private Column column;
    private Column values;

    public ColumnSlot(String name, Type declared) {
        this(name, declared, false);
    }

    /** @param takesAnyType whether the format holds aggregate states, Dynamic and Variant */
    public ColumnSlot(String name, Type declared, boolean takesAnyType) {
        this.name = name;
        this.declared = declared;
        type = declared.bare();
        if (type instanceof AggregateFunctionType && !takesAnyType) {
            throw PenstockException.unsupported(
                    "A value of " + type + " in a binary format other than RowBinary, Native, Parquet and Arrow");
        }
        tupleElements = tupleElements(name, type, takesAnyType);
        if (!takesAnyType) {
            refuseDynamic();
        }
        column = Column.of(declared);
        values = column;
        bind(column);
    }

    /** For a format that holds no Dynamic and no Variant. */
    public void refuseDynamic() {
        if (type.isDynamic()) {
            throw PenstockException.unsupported(
                    "A value of " + type + " in a binary format other than RowBinary and Native");
        }
        tupleElements.forEach(ColumnSlot::refuseDynamic);
    }

    private static List<ColumnSlot> tupleElements(String name, Type type, boolean takesAnyType) {
        if (type instanceof TupleType tuple) {
            return of(tuple.fields(), takesAnyType);
        }
        return type.isArrayOrMap() ? List.of(new ColumnSlot(name, Types.element(type), takesAnyType)) : List.of();
    }

    public static List<ColumnSlot> of(List<Field> fields) {
        return of(fields, false);
    }

    public static List<ColumnSlot> of(List<Field> fields, boolean takesAnyType) {
        return fields.stream()
                .map(field -> new ColumnSlot(field.name(), field.type(), takesAnyType))
                .toList();
    }

    public static void bind(List<ColumnSlot> slots, IntFunction<Column> columns) {
        for (int i = 0; i < slots.size(); i++) {
            slots.get(i).bind(columns.apply(i));
        }
    }

    private void bind(Column bound) {
        column = bound;
        values = bound instanceof NullableColumn nullable ? nullable.values() : bound;
        bind(
                tupleElements,
                i -> values instanceof TupleColumn tuple ? tuple.elements().get(i) : array().elements());
    }

    /** An element of a tuple that has no names is named by its position, from 1. */
    public String name() {
        return name;
    }

    public Type declared() {
        return declared;
    }

    /** Without Nullable and LowCardinality. */
    public Type type() {
        return type;
    }

    /** Whether it is an Array or a Map, which is an array of pairs. */
    public boolean isArray() {
        return type.kind() == TypeKind.ARRAY || type.kind() == TypeKind.MAP;
    }

    /** The elements of an array. */
    public ColumnSlot element() {
        return tupleElements.get(0);
    }

    /** The elements of a tuple. */
    public List<ColumnSlot> tupleElements() {
        return tupleElements;
    }

    public Column column() {
        return column;
    }

    /** The column of the values that are not NULL. */
    public Column values() {
        return values;
    }

    public LongColumn longs() {
        return (LongColumn) values;
    }

    public DoubleColumn doubles() {
        return (DoubleColumn) values;
    }

    public Bits128Column wides() {
        return (Bits128Column) values;
    }

    public BytesColumn strings() {
        return (BytesColumn) values;
    }

    public ArrayColumn array() {
        return (ArrayColumn) values;
    }

    public boolean isNull(int row) {
        return column instanceof NullableColumn nullable && nullable.isNull(row);
    }

    /** Reads an array whose declared length has been read. */
    public void readArray(long length, BinaryReader element, BinaryInput data) {
        for (int left = data.require(length); left > 0; left--) {
            array().nextElement();
            element.read(data);
        }
        array().endValue();
    }

    public void removeLast() {
        column.truncate(column.size() - 1);
    }
}
