package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.util.List;

/**
 * Rebuilds nested columns from one page of each leaf column, by their repetition and definition levels. It is the
 * inverse of {@link ColumnShredder}.
 */
final class ColumnAssembler {
    /** The levels are empty where the leaf has none. */
    @SuppressWarnings("ArrayRecordComponent")
    record Page(int[] repetitions, int[] definitions, Column values) {}

    private final List<Page> pages;
    private int next;

    private ColumnAssembler(List<Page> pages) {
        this.pages = pages;
    }

    static Block of(List<Field> fields, List<Page> pages) {
        ColumnAssembler assembly = new ColumnAssembler(pages);
        List<Column> columns = fields.stream()
                .map(field -> assembly.column(field.type(), 0, 0))
                .toList();
        return new Block(columns, columns.get(0).size());
    }

    /** The depth counts the arrays around the column, and the level also the Nullable tuples. */
    private Column column(Type declared, int depth, int level) {
        Page first = pages.get(next);
        return Column.of(declared) instanceof NullableColumn nullable
                ? withNulls(first, depth, level, present(declared.storageType().bare(), depth, level + 1), nullable)
                : present(declared.storageType(), depth, level);
    }

    /** The values that are not NULL. */
    private Column present(Type type, int depth, int level) {
        if (type instanceof TupleType tuple) {
            return new TupleColumn(tuple.elements().stream()
                    .map(element -> column(element, depth, level))
                    .toList());
        }
        Page first = pages.get(next);
        if (type.isContainer()) {
            return arrays(first, depth, level, column(Types.element(type), depth + 1, level + 1));
        }
        next++;
        return first.values();
    }

    /** Any leaf below an array shows where its values begin. */
    private static Column arrays(Page page, int depth, int level, Column elements) {
        ArrayColumn arrays = new ArrayColumn(elements);
        int element = 0;
        boolean isOpen = false;
        for (int i = 0; i < page.definitions().length; i++) {
            int repetition = page.repetitions()[i];
            int definition = page.definitions()[i];
            if (repetition <= depth && definition >= level) {
                if (isOpen) {
                    arrays.endValueAt(element);
                }
                isOpen = true;
            }
            element += repetition <= depth + 1 && definition > level ? 1 : 0;
        }
        if (isOpen) {
            arrays.endValueAt(element);
        }
        return arrays;
    }

    /** Any leaf below a tuple shows where it is NULL. */
    private static Column withNulls(Page page, int depth, int level, Column present, NullableColumn target) {
        int copied = 0;
        int seen = 0;
        int[] repetitions = page.repetitions();
        for (int i = 0; i < page.definitions().length; i++) {
            int definition = page.definitions()[i];
            if (definition == level) {
                target.values().addAll(present, copied, seen);
                target.addNull();
                copied = seen;
            }
            seen += definition > level && (repetitions.length == 0 || repetitions[i] <= depth) ? 1 : 0;
        }
        target.values().addAll(present, copied, seen);
        return target;
    }
}
