package dev.penstock.internal.base.type;

import dev.penstock.spi.SqlQuoting;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

public record DateTimeType(@Nullable ZoneId declaredZone) implements Type, ZonedType {
    public static final DateTimeType DATE_TIME = new DateTimeType(null);

    @Override
    public int scale() {
        return 0;
    }

    @Override
    public TypeKind kind() {
        return TypeKind.DATE_TIME;
    }

    @Override
    public String toString() {
        return declaredZone == null ? "DateTime" : "DateTime(" + SqlQuoting.string(declaredZone.getId()) + ")";
    }
}
