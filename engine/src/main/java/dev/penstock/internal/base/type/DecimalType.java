package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import dev.penstock.PenstockException;

public record DecimalType(int precision, int scale) implements Type {
    public static final int MAXIMUM_PRECISION = 38;

    public DecimalType {
        if (precision > MAXIMUM_PRECISION) {
            throw PenstockException.unsupported("A Decimal of more than " + MAXIMUM_PRECISION + " digits");
        }
        if (precision < 1 || scale < 0 || scale > precision) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND,
                    "Decimal(%d, %d) needs a positive precision, and a scale from 0 to that precision"
                            .formatted(precision, scale));
        }
    }

    /** The digits of Decimal32, Decimal64 or Decimal128, whichever holds this type. */
    public int storagePrecision() {
        return precision <= 9 ? 9 : precision <= 18 ? 18 : MAXIMUM_PRECISION;
    }

    @Override
    public TypeKind kind() {
        return TypeKind.DECIMAL;
    }

    @Override
    public String toString() {
        return "Decimal(" + precision + ", " + scale + ")";
    }
}
