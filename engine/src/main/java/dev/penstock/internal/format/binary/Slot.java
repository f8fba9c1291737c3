package dev.penstock.internal.format.binary;

import dev.penstock.internal.column.ArrayColumn;
import dev.penstock.internal.column.BytesColumn;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.DoubleColumn;
import dev.penstock.internal.column.LongColumn;
import dev.penstock.internal.column.NullableColumn;
import dev.penstock.internal.column.TupleColumn;
import dev.penstock.internal.column.WideColumn;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.type.AggregateFunctionType;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A reference to a column of the current block, or to a nested column such as an array's elements. Readers and writers
 * are built once for a schema and hold slots, which are bound again to each new block.
 */
public final class Slot {
    private final String name;
    private final Type declared;
    private final Type type;
    private final List<Slot> parts;
    private Column column;
    private Column values;

    public Slot(String name, Type declared) {
        this.name = name;
        this.declared = declared;
        type = declared.bare();
        if (type instanceof AggregateFunctionType) {
            throw PenstockException.unsupported("A value of " + type + " in a binary format");
        }
        parts = parts(name, type);
        column = Column.of(declared);
        values = column;
    }

    private static List<Slot> parts(String name, Type type) {
        if (type instanceof TupleType tuple) {
            return IntStream.range(0, tuple.elements().size())
                    .mapToObj(
                            i -> new Slot(tuple.elementName(i), tuple.elements().get(i)))
                    .toList();
        }
        if (type instanceof MapType map) {
            return List.of(new Slot(name, map.entry()));
        }
        return type instanceof ArrayType array ? List.of(new Slot(name, array.element())) : List.of();
    }

    public static List<Slot> of(List<Field> fields) {
        return fields.stream()
                .map(field -> new Slot(field.name(), field.type()))
                .toList();
    }

    public static void bind(List<Slot> slots, IntFunction<Column> columns) {
        for (int i = 0; i < slots.size(); i++) {
            slots.get(i).bind(columns.apply(i));
        }
    }

    private void bind(Column bound) {
        column = bound;
        values = bound instanceof NullableColumn nullable ? nullable.values() : bound;
        bind(parts, i -> values instanceof TupleColumn tuple ? tuple.elements().get(i) : array().elements());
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
        return type.kind() == Kind.ARRAY || type.kind() == Kind.MAP;
    }

    /** The elements of an array. */
    public Slot element() {
        return parts.get(0);
    }

    /** The elements of a tuple. */
    public List<Slot> parts() {
        return parts;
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

    public WideColumn wides() {
        return (WideColumn) values;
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

    public void removeLast() {
        column.truncate(column.size() - 1);
    }
}
