package dev.penstock.internal.format.schema;

import java.util.UUID;

/** How a message names its schema in a registry. */
public sealed interface SchemaId {
    /**
     * A number is unique only within one context of a registry, which finds the context by the subject.
     *
     * @param subject empty for the default context
     */
    record Numbered(int number, String subject) implements SchemaId {
        @Override
        public String toString() {
            return String.valueOf(number);
        }
    }

    record Guid(UUID guid) implements SchemaId {
        @Override
        public String toString() {
            return guid.toString();
        }
    }
}
