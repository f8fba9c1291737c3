package dev.penstock.internal.table.write;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.hash.CityHash;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.table.definition.IcebergLayout;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Refuses the values of one column that a reader of Iceberg could not see as a SELECT does. */
record IcebergValues(Table table, String column) {
    /** The block has the table's stored columns. A table without {@code iceberg = 1} takes any values. */
    static void require(Table table, Block block) {
        if (IcebergLayout.layoutOf(table) == PartLayout.ICEBERG) {
            List<Field> fields = table.storedFields();
            for (int i = 0; i < fields.size(); i++) {
                new IcebergValues(table, fields.get(i).name())
                        .require(fields.get(i).type(), block.column(i));
            }
        }
    }

    private void require(Type declared, Column values) {
        Type type = declared.bare();
        if (type instanceof MapType) {
            requireDistinctKeys((ArrayColumn) values);
        }
        if (values instanceof ArrayColumn arrays) {
            require(Types.element(type), arrays.elements());
        } else if (type instanceof TupleType tuple) {
            List<Column> elements = ((TupleColumn) withoutNulls(values)).elements();
            for (int i = 0; i < elements.size(); i++) {
                require(tuple.elements().get(i), elements.get(i));
            }
        } else if (type instanceof EnumType names) {
            requireNamed(names, (LongColumn) withoutNulls(values));
        } else if (type instanceof DecimalType decimal) {
            requireDigits(decimal.storagePrecision(), (Bits128Column) withoutNulls(values));
        }
    }

    private static Column withoutNulls(Column values) {
        return values instanceof NullableColumn nullable
                ? nullable.values()
                        .take(IntStream.range(0, values.size())
                                .filter(row -> !nullable.isNull(row))
                                .toArray())
                : values;
    }

    /** A SELECT finds a key's first value. Readers of Iceberg take the last, or fail. */
    private void requireDistinctKeys(ArrayColumn maps) {
        Column keys = ((TupleColumn) maps.elements()).elements().get(0);
        long[] hashes = new long[keys.size()];
        Arrays.setAll(
                hashes,
                keys instanceof BytesColumn texts
                        ? i -> CityHash.of(texts.data(), texts.start(i), texts.end(i))
                        : i -> key(keys, i).hashCode());
        for (int row = 0; row < maps.size(); row++) {
            int start = maps.start(row);
            int end = maps.end(row);
            if (hasRepeat(hashes, start, end)
                    && IntStream.range(start, end)
                                    .mapToObj(i -> key(keys, i))
                                    .distinct()
                                    .count()
                            < end - start) {
                throw refusal("a Map that has a key twice. Remove the repeat, or use an Array of Tuples");
            }
        }
    }

    /** The two zeros of a float are one key. */
    private static Object key(Column keys, int row) {
        Object key = requireNonNull(keys.get(row));
        return key instanceof Double number ? (Object) (number + 0.0) : key;
    }

    /** Sorts the range. */
    private static boolean hasRepeat(long[] hashes, int start, int end) {
        Arrays.sort(hashes, start, end);
        for (int i = start + 1; i < end; i++) {
            if (hashes[i - 1] == hashes[i]) {
                return true;
            }
        }
        return false;
    }

    private void requireNamed(EnumType type, LongColumn numbers) {
        long[] named =
                type.elements().stream().mapToLong(EnumType.Element::value).toArray();
        for (int row = 0; row < numbers.size(); row++) {
            if (Arrays.binarySearch(named, numbers.getLong(row)) < 0) {
                throw refusal(
                        "the number " + numbers.getLong(row) + ", which has no name in its Enum. Add one to the type");
            }
        }
    }

    /** A sum may use all the bits of a Decimal, which hold a little more than its digits. */
    private void requireDigits(int digits, Bits128Column numbers) {
        BigInteger limit = BigInteger.TEN.pow(digits);
        boolean usesHighs = limit.bitLength() > Long.SIZE;
        long safe = limit.shiftRight(usesHighs ? Long.SIZE : 0).longValue();
        for (int row = 0; row < numbers.size(); row++) {
            long leading = usesHighs ? numbers.high(row) : numbers.low(row);
            if ((leading >= safe || leading <= -safe) && numbers.get(row).abs().compareTo(limit) >= 0) {
                throw refusal("a Decimal of more than " + digits + " digits");
            }
        }
    }

    private DataException refusal(String value) {
        return new DataException(
                INCORRECT_DATA,
                "With iceberg = 1, column %s of %s cannot hold %s"
                        .formatted(SqlQuoting.name(column), table.name(), value));
    }
}
