package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.DATA_TYPE_INCOMPATIBLE_WITH_PROTOBUF_FIELD;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A field of a message. A map is a repeated message of a key and a value.
 *
 * @param isGroup whether its message lies between a start tag and an end tag, and has no length
 */
record ProtoField(
        String name,
        int number,
        Occurrence occurrence,
        ProtoFieldType type,
        boolean isGroup,
        List<ProtoOption> options) {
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

    /** The default that the field declares: the bytes of a string, or else the value's text. */
    @Nullable
    Bytes defaultValue() {
        return ProtoOption.find(options, "default")
                .findFirst()
                .map(ProtoOption::value)
                .orElse(null);
    }

    /** Whether several values may share one tag and one length. */
    boolean isPackable() {
        return isRepeated() && !isGroup && wireType() != WireType.DELIMITED;
    }

    int wireType() {
        if (isGroup) {
            return WireType.GROUP_START;
        }
        return type instanceof ProtoScalar scalar
                ? scalar.wireType()
                : type instanceof ProtoFieldType.Enumeration ? WireType.VARINT : WireType.DELIMITED;
    }

    PenstockException mismatch(ColumnSlot slot) {
        return new PenstockException(
                DATA_TYPE_INCOMPATIBLE_WITH_PROTOBUF_FIELD,
                "%s is of type %s, which does not match the Protobuf field %s, of %s"
                        .formatted(SqlQuoting.name(slot.name()), slot.type(), name, type));
    }
}
