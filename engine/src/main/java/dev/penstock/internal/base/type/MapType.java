package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import java.util.List;

/** Held as an array of its entries, because a ClickHouse map keeps their order and may repeat a key. */
public record MapType(Type key, Type value) implements Type {
    public MapType {
        TypeNesting.checkCanNest(List.of(new TupleType(List.of(key, value))));
        if (key.isNullable()) {
            throw new PenstockException(BAD_ARGUMENTS, "A Map cannot have a key of type " + key);
        }
    }

    public TupleType entry() {
        return new TupleType(List.of(key, value), List.of("key", "value"));
    }

    public ArrayType entries() {
        return new ArrayType(entry());
    }

    @Override
    public TypeKind kind() {
        return TypeKind.MAP;
    }

    @Override
    public String toString() {
        return "Map(" + key + ", " + value + ")";
    }
}
