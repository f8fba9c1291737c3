package dev.penstock.internal.base.column;

import dev.penstock.internal.base.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch of rows, as columns of equal length. It carries no names or types: its owner keeps those beside it. */
public record Block(List<Column> columns, int rowCount) {
    public Block {
        columns = List.copyOf(columns);
        for (Column column : columns) {
            if (column.size() != rowCount) {
                throw new IllegalArgumentException("A block of " + rowCount + " rows has a column of " + column.size());
            }
        }
    }

    /** Builds a block from rows of values, boxed as {@link Column} describes. */
    public static Block ofRows(List<Field> fields, List<? extends List<? extends @Nullable Object>> rows) {
        List<Column> columns =
                fields.stream().map(field -> Column.of(field.type())).toList();
        for (List<? extends @Nullable Object> row : rows) {
            for (int i = 0; i < columns.size(); i++) {
                columns.get(i).append(row.get(i));
            }
        }
        return new Block(columns, rows.size());
    }

    public Column column(int index) {
        return columns.get(index);
    }

    public long sizeBytes() {
        return columns.stream().mapToLong(Column::sizeBytes).sum();
    }

    /** A copy that holds the given rows, in the given order. */
    public Block take(int[] rows) {
        return new Block(columns.stream().map(column -> column.take(rows)).toList(), rows.length);
    }

    /** A view of a range of the columns. */
    public Block slice(int firstColumn, int columnCount) {
        return new Block(columns.subList(firstColumn, firstColumn + columnCount), rowCount);
    }
}
