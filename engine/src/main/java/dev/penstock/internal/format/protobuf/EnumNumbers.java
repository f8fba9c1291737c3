package dev.penstock.internal.format.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.format.text.NameIndex;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Pairs the constants of a Protobuf enum with the elements of an Enum: by name in any case, or else by number. */
final class EnumNumbers {
    private EnumNumbers() {}

    /** From the number of each constant that has an element, to that element's. */
    static Map<Long, Long> pairs(ProtoFieldType.Enumeration constants, EnumType type) {
        NameIndex names = new NameIndex(
                type.elements().stream().map(EnumType.Element::name).toList());
        Map<Long, Long> pairs = new LinkedHashMap<>();
        constants.constants().forEach((name, number) -> {
            byte[] bytes = name.getBytes(UTF_8);
            int index = names.findInAnyCase(bytes, 0, bytes.length);
            if (index != NameIndex.ABSENT) {
                pairs.putIfAbsent(
                        (long) number, (long) type.elements().get(index).value());
            }
        });
        Set<Long> named = Set.copyOf(pairs.values());
        Set<Integer> numbers = Set.copyOf(constants.constants().values());
        type.elements().stream()
                .filter(element -> numbers.contains(element.value()) && !named.contains((long) element.value()))
                .forEach(element -> pairs.putIfAbsent((long) element.value(), (long) element.value()));
        return pairs;
    }
}
