package dev.penstock.internal.format.protobuf;

import static dev.penstock.internal.error.ErrorCode.DATA_TYPE_INCOMPATIBLE_WITH_PROTOBUF_FIELD;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.binary.Slot;
import dev.penstock.internal.type.Quoting;
import org.jspecify.annotations.Nullable;

/**
 * A field of a message. A map is a repeated message of a key and a value.
 *
 * @param defaultValue the text of the default that proto2 lets a field declare
 */
record ProtoField(
        String name,
        int number,
        Occurrence occurrence,
        FieldType type,
        @Nullable String defaultValue) {
    enum Occurrence {
        /** Left out when it is zero or empty. */
        IMPLICIT,
        OPTIONAL,
        REQUIRED,
        REPEATED,
        PACKED
    }

    boolean isRepeated() {
        return occurrence == Occurrence.REPEATED || occurrence == Occurrence.PACKED;
    }

    int wireType() {
        return type instanceof Scalar scalar
                ? scalar.wireType()
                : type instanceof FieldType.Enumeration ? WireType.VARINT : WireType.DELIMITED;
    }

    PenstockException mismatch(Slot slot) {
        return new PenstockException(
                DATA_TYPE_INCOMPATIBLE_WITH_PROTOBUF_FIELD,
                "%s is of type %s, which does not match the Protobuf field %s, of %s"
                        .formatted(Quoting.name(slot.name()), slot.type(), name, type));
    }
}
