package dev.penstock.internal.table.definition;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;

/** Says which changes of a column's type leave its files as they are. */
public final class TypeChangeCompatibility {
    private TypeChangeCompatibility() {}

    /** Whether every stored value of one type is, as it lies there, the same value of the other. */
    public static boolean readsAs(Type written, Type wanted) {
        if (written.isNullable() && !wanted.isNullable()) {
            return false;
        }
        if (written.bare() instanceof ZonedType from && wanted.bare() instanceof ZonedType to) {
            return written.bare().kind() == wanted.bare().kind() && from.scale() == to.scale();
        }
        if (written instanceof ArrayType from && wanted instanceof ArrayType to) {
            return readsAs(from.element(), to.element());
        }
        return sortsAs(written.bare(), wanted.bare());
    }

    /** Whether a key would also have the same values, whatever it computes from the column. */
    public static boolean sortsAs(Type written, Type wanted) {
        if (written instanceof EnumType from && wanted instanceof EnumType to) {
            return from.storage() == to.storage() && to.elements().containsAll(from.elements());
        }
        return written.withoutLowCardinality().equals(wanted.withoutLowCardinality());
    }
}
