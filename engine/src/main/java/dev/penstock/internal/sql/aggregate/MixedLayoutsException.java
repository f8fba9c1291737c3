package dev.penstock.internal.sql.aggregate;

import static dev.penstock.spi.ErrorCode.CANNOT_CONVERT_TYPE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.AggregateFunctionType;

/** A state cannot be converted to another layout. It has a class of its own so that it can be caught alone. */
public final class MixedLayoutsException extends PenstockException {
    private static final long serialVersionUID = 1;

    MixedLayoutsException(AggregateFunctionType source, AggregateFunctionType target) {
        super(
                CANNOT_CONVERT_TYPE,
                ("Cannot convert %s to %s. States in the layout of Penstock 0.1 cannot be mixed with later ones. "
                                + "Declare the column that takes them as %1$s, or compute the states again from the rows")
                        .formatted(source, target));
    }
}
