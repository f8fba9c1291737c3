package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import dev.penstock.PenstockException;

/**
 * A number with a fixed count of digits after the point. DuckDB has none of more than 38 digits, so those are of the kind
 * {@link TypeKind#WIDE_DECIMAL}: their digits, without the point, are held as a {@link WideIntegerType#INT256} is.
 */
public record DecimalType(int precision, int scale) implements Type {
    /** That of Decimal128, and the most that DuckDB computes with. */
    public static final int MAXIMUM_PRECISION = 38;

    /** That of Decimal256. */
    public static final int WIDE_PRECISION = 76;

    public DecimalType {
        if (precision < 1 || precision > WIDE_PRECISION || scale < 0 || scale > precision) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND,
                    "Decimal(%d, %d) needs a precision from 1 to 76, and a scale from 0 to that precision"
                            .formatted(precision, scale));
        }
    }

    /** The digits of Decimal32, Decimal64, Decimal128 or Decimal256, whichever holds this type. */
    public int storagePrecision() {
        if (isWide()) {
            return WIDE_PRECISION;
        }
        return precision <= 9 ? 9 : precision <= 18 ? 18 : MAXIMUM_PRECISION;
    }

    public boolean isWide() {
        return precision > MAXIMUM_PRECISION;
    }

    @Override
    public TypeKind kind() {
        return isWide() ? TypeKind.WIDE_DECIMAL : TypeKind.DECIMAL;
    }

    @Override
    public String toString() {
        return "Decimal(" + precision + ", " + scale + ")";
    }
}
