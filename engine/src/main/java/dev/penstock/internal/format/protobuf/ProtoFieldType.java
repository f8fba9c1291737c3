package dev.penstock.internal.format.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.format.text.NameIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a field of a message holds. */
sealed interface ProtoFieldType
        permits ProtoScalar, ProtoFieldType.Enumeration, ProtoFieldType.Message, ProtoFieldType.Unusable {
    /** The constants are in the order of their declaration. */
    record Enumeration(String name, Map<String, Integer> constants) implements ProtoFieldType {
        /**
         * Pairs the constants with the elements of an Enum: by name in any case, or else by number. The map leads from
         * the number of each constant that has an element, to that element's.
         */
        Map<Long, Long> pairWith(EnumType type) {
            NameIndex names = new NameIndex(
                    type.elements().stream().map(EnumType.Element::name).toList());
            Map<Long, Long> pairs = new LinkedHashMap<>();
            constants.forEach((name, number) -> {
                byte[] bytes = name.getBytes(UTF_8);
                int index = names.findInAnyCase(bytes, 0, bytes.length);
                if (index != NameIndex.ABSENT) {
                    pairs.putIfAbsent(
                            (long) number, (long) type.elements().get(index).value());
                }
            });
            Set<Long> named = Set.copyOf(pairs.values());
            Set<Integer> numbers = Set.copyOf(constants.values());
            type.elements().stream()
                    .filter(element -> numbers.contains(element.value()) && !named.contains((long) element.value()))
                    .forEach(element -> pairs.putIfAbsent((long) element.value(), (long) element.value()));
            return pairs;
        }

        @Override
        public String toString() {
            return "enum " + name;
        }
    }

    /** It is compared by identity, since it may contain itself. */
    final class Message implements ProtoFieldType {
        private final String name;
        private final boolean isMapEntry;
        private final List<ProtoField> fields = new ArrayList<>();
        private final Map<Integer, String> oneOfs = new HashMap<>();

        Message(String name, boolean isMapEntry) {
            this.name = name;
            this.isMapEntry = isMapEntry;
        }

        String name() {
            return name;
        }

        boolean isMapEntry() {
            return isMapEntry;
        }

        /** Filled once all the types that they may name are known. */
        List<ProtoField> fields() {
            return fields;
        }

        /** The name of the oneof that a field is a member of, by the field's number. Filled with the fields. */
        Map<Integer, String> oneOfs() {
            return oneOfs;
        }

        @Override
        public String toString() {
            return "message " + name;
        }
    }

    /** A field that can only be skipped. */
    record Unusable(String description) implements ProtoFieldType {
        @Override
        public String toString() {
            return description;
        }
    }
}
