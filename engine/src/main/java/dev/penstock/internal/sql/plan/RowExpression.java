package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A deterministic expression of one table row, reduced to what pruning compares: names of columns and functions, constants and
 * types. Two that are equal have the same value in every row. No type has Nullable or LowCardinality anywhere in it.
 */
public sealed interface RowExpression {
    Type type();

    default List<RowExpression> children() {
        return List.of();
    }

    /** The names of the columns that it reads. */
    default Stream<String> columns() {
        return this instanceof Input input
                ? Stream.of(input.column())
                : children().stream().flatMap(RowExpression::columns);
    }

    /** Whether two rows that agree in the keys also agree in this expression. */
    default boolean isDeterminedBy(Collection<RowExpression> keys) {
        return keys.contains(this)
                || (!(this instanceof Input) && children().stream().allMatch(child -> child.isDeterminedBy(keys)));
    }

    /** The type as these expressions hold it. */
    static Type plain(Type type) {
        return Types.mapLeafTypes(type.bare(), Type::bare);
    }

    record Input(String column, Type type) implements RowExpression {}

    record Value(Type type, @Nullable Object value) implements RowExpression {}

    record Apply(String function, Type type, List<RowExpression> arguments) implements RowExpression {
        @Override
        public List<RowExpression> children() {
            return arguments;
        }
    }

    /** Stands for each element of an array. A row passes a test of it if some element does. */
    record Element(RowExpression array) implements RowExpression {
        public static Element ofKeys(RowExpression map) {
            return new Element(new Apply("mapKeys", new ArrayType(((MapType) map.type()).key()), List.of(map)));
        }

        public static Element ofValues(RowExpression map) {
            return new Element(new Apply("mapValues", new ArrayType(((MapType) map.type()).value()), List.of(map)));
        }

        @Override
        public Type type() {
            return Types.element(array.type());
        }

        @Override
        public List<RowExpression> children() {
            return List.of(array);
        }
    }
}
