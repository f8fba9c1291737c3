package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

public record DateTime64Type(int scale, @Nullable ZoneId declaredZone) implements Type, ZonedType {
    public DateTime64Type {
        if (scale < 0 || scale > 9) {
            throw new PenstockException(ARGUMENT_OUT_OF_BOUND, "The scale of a DateTime64 must be from 0 to 9");
        }
    }

    @Override
    public TypeKind kind() {
        return TypeKind.DATE_TIME64;
    }

    @Override
    public String toString() {
        return "DateTime64(" + scale + (declaredZone == null ? "" : ", " + SqlQuoting.string(declaredZone.getId()))
                + ")";
    }
}
