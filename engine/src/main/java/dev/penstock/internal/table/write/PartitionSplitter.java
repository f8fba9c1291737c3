package dev.penstock.internal.table.write;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.meta.catalog.Part.Partition;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Splits a block by the values of its partition key. */
public final class PartitionSplitter {
    private static final Partition WHOLE_TABLE = new Partition("all", "tuple()");

    private PartitionSplitter() {}

    /** The partition in which the key has the given values. */
    public static Partition of(List<@Nullable Object> values, List<Type> types) {
        Block key = Block.ofRows(types.stream().map(type -> new Field("", type)).toList(), List.of(values));
        return split(key, types).keySet().iterator().next();
    }

    /** Each partition's rows, in their order. */
    static Map<Partition, int[]> split(Block key, List<Type> types) {
        if (types.isEmpty()) {
            return Map.of(WHOLE_TABLE, IntStream.range(0, key.rowCount()).toArray());
        }
        Column values = types.size() == 1 ? key.column(0) : new TupleColumn(key.columns());
        if (values instanceof LongColumn numbers && isConstant(numbers)) {
            int[] rows = IntStream.range(0, key.rowCount()).toArray();
            return Map.of(partition(key, values, types, 0), rows);
        }
        Map<Object, IntStream.Builder> groups = new LinkedHashMap<>();
        for (int row = 0; row < key.rowCount(); ) {
            IntStream.Builder group = groups.computeIfAbsent(values.get(row), unused -> IntStream.builder());
            // Rows mostly come in runs of one partition, which then take one lookup.
            do {
                group.add(row++);
            } while (row < key.rowCount() && repeatsPrevious(values, row));
        }
        Map<Partition, int[]> partitions = new LinkedHashMap<>();
        for (IntStream.Builder group : groups.values()) {
            int[] rows = group.build().toArray();
            partitions.put(partition(key, values, types, rows[0]), rows);
        }
        return partitions;
    }

    /** False where that is not cheap to tell. */
    private static boolean repeatsPrevious(Column values, int row) {
        if (values instanceof BytesColumn strings) {
            int start = strings.start(row);
            return Arrays.equals(
                    strings.data(), strings.start(row - 1), start, strings.data(), start, strings.end(row));
        }
        return values instanceof LongColumn numbers && numbers.getLong(row) == numbers.getLong(row - 1);
    }

    private static boolean isConstant(LongColumn numbers) {
        for (int row = 1; row < numbers.size(); row++) {
            if (numbers.getLong(row) != numbers.getLong(0)) {
                return false;
            }
        }
        return numbers.size() > 0;
    }

    private static Partition partition(Block key, Column values, List<Type> types, int row) {
        String text = ValuePrinters.plain(types.size() == 1 ? types.get(0) : new TupleType(types))
                .toBytes(values, row)
                .toString();
        return new Partition(id(key.take(new int[] {row}), types), text);
    }

    /** Integers and dates are spelled out, as in ClickHouse. Any other key is hashed. */
    private static String id(Block row, List<Type> types) {
        if (!row.columns().stream().allMatch(LongColumn.class::isInstance)) {
            return ContentDigests.of(row);
        }
        StringJoiner id = new StringJoiner("-");
        for (int i = 0; i < types.size(); i++) {
            long value = ((LongColumn) row.column(i)).getLong(0);
            Type type = types.get(i).bare();
            id.add(
                    type == SimpleType.DATE
                            ? LocalDate.ofEpochDay(value).format(DateTimeFormatter.BASIC_ISO_DATE)
                            : type == UINT64 ? Long.toUnsignedString(value) : Long.toString(value));
        }
        return id.toString();
    }
}
