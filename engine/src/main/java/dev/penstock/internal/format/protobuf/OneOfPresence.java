package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.DATA_TYPE_INCOMPATIBLE_WITH_PROTOBUF_FIELD;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Fills an Enum with the number of the member of a oneof that a message has set, or with 0 if it has set none. */
final class OneOfPresence {
    private final ColumnSlot slot;

    /** The numbers of the oneof's fields, in ascending order, and the Enum's value for each. */
    private final int[] members;

    private final int[] values;
    private int value;

    /** The Enum may leave out the members that no column reads. They count as none. */
    OneOfPresence(ProtoColumnMapping mapping, String name, ColumnSlot slot) {
        this.slot = slot;
        Map<Integer, String> oneOfs = mapping.message().oneOfs();
        members = oneOfs.keySet().stream()
                .filter(number -> name.equals(oneOfs.get(number)))
                .mapToInt(number -> number)
                .sorted()
                .toArray();
        List<Integer> declared = slot.type() instanceof EnumType type
                ? type.elements().stream().map(EnumType.Element::value).toList()
                : List.of();
        if (!declared.contains(0)
                || mapping.links().stream()
                        .map(link -> link.field().number())
                        .anyMatch(number -> name.equals(oneOfs.get(number)) && !declared.contains(number))) {
            throw new PenstockException(
                    DATA_TYPE_INCOMPATIBLE_WITH_PROTOBUF_FIELD,
                    "%s stands for the Protobuf oneof %s, so it must be an Enum with the value 0 and the field numbers %s"
                            .formatted(SqlQuoting.name(slot.name()), name, Arrays.toString(members)));
        }
        values = Arrays.stream(members)
                .map(number -> declared.contains(number) ? number : 0)
                .toArray();
    }

    /** Is told every field of the message. Of several members, the last counts. */
    void note(int fieldNumber) {
        int index = Arrays.binarySearch(members, fieldNumber);
        value = index < 0 ? value : values[index];
    }

    void finish() {
        slot.longs().add(value);
        forget();
    }

    void forget() {
        value = 0;
    }
}
