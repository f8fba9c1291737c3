package dev.penstock.internal.command.statement;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The least and the greatest value of each column of a result, for the setting {@code extremes}. NULL and nan count only
 * in a column that has nothing else. Each element of a tuple has its own extremes, and a type with no order gives its default.
 */
final class ResultExtremes {
    private final List<Field> fields;
    private final List<@Nullable Object> least = new ArrayList<>();
    private final List<@Nullable Object> greatest = new ArrayList<>();

    ResultExtremes(List<Field> fields) {
        this.fields = fields;
    }

    void add(Block block) {
        for (int i = 0; i < fields.size() && block.rowCount() > 0; i++) {
            Type type = fields.get(i).type();
            if (least.size() == i) {
                Object first = hasOrder(type) ? block.column(i).get(0) : DefaultValues.of(type);
                least.add(first);
                greatest.add(first);
            }
            for (int row = hasOrder(type) ? block.rowCount() - 1 : -1; row >= 0; row--) {
                Object value = block.column(i).get(row);
                least.set(i, further(type, least.get(i), value, -1));
                greatest.set(i, further(type, greatest.get(i), value, 1));
            }
        }
    }

    /** The least values and then the greatest, unless no row was added. */
    Optional<Block> rows() {
        return least.isEmpty() ? Optional.empty() : Optional.of(Block.ofRows(fields, List.of(least, greatest)));
    }

    private static boolean hasOrder(Type type) {
        Type bare = type.bare();
        if (bare instanceof TupleType tuple) {
            return tuple.elements().stream().allMatch(ResultExtremes::hasOrder);
        }
        return bare.isArrayOrMap() ? hasOrder(Types.element(bare)) : ValueOrder.supports(bare);
    }

    /** The greater of two values if the direction is 1, and the lesser if it is -1. */
    private static @Nullable Object further(Type type, @Nullable Object kept, @Nullable Object value, int direction) {
        if (isMissing(kept) || isMissing(value)) {
            return isMissing(kept) ? value : kept;
        }
        if (!(type.bare() instanceof TupleType tuple)) {
            return Integer.signum(compare(type, value, kept)) == direction ? value : kept;
        }
        List<@Nullable Object> elements = new ArrayList<>();
        for (int i = 0; i < tuple.elements().size(); i++) {
            elements.add(further(
                    tuple.elements().get(i), list(kept).get(i), list(value).get(i), direction));
        }
        return elements;
    }

    /** Within an array, NULL and nan come after all other values. */
    private static int compare(Type type, @Nullable Object left, @Nullable Object right) {
        if (isMissing(left) || isMissing(right)) {
            return Boolean.compare(isMissing(left), isMissing(right));
        }
        Type bare = type.bare();
        if (!bare.isContainer()) {
            return ValueOrder.compare(bare, requireNonNull(left), requireNonNull(right));
        }
        List<?> first = list(left);
        List<?> second = list(right);
        for (int i = 0; i < Math.min(first.size(), second.size()); i++) {
            Type element = bare instanceof TupleType tuple ? tuple.elements().get(i) : Types.element(bare);
            int order = compare(element, first.get(i), second.get(i));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(first.size(), second.size());
    }

    private static boolean isMissing(@Nullable Object value) {
        return value == null || (value instanceof Double number && number.isNaN());
    }

    private static List<?> list(@Nullable Object container) {
        return (List<?>) requireNonNull(container);
    }
}
