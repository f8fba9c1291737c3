package dev.penstock.internal.format.protobuf;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a field of a message holds. */
sealed interface ProtoFieldType
        permits ProtoScalar, ProtoFieldType.Enumeration, ProtoFieldType.Message, ProtoFieldType.Unusable {
    /** The constants are in the order of their declaration. */
    record Enumeration(String name, Map<String, Integer> constants) implements ProtoFieldType {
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
