package dev.penstock.internal.meta.catalog;

import dev.penstock.spi.SqlQuoting;
import java.util.Map;
import java.util.UUID;

/**
 * Settings that tables share, made by CREATE NAMED COLLECTION on one node.
 *
 * @param overridable for the keys that were declared OVERRIDABLE or NOT OVERRIDABLE
 */
public record NamedCollection(
        UUID id, UUID host, String name, Map<String, String> values, Map<String, Boolean> overridable) {
    public NamedCollection copyFor(UUID otherHost) {
        return new NamedCollection(UUID.randomUUID(), otherHost, name, values, overridable);
    }

    @Override
    public String toString() {
        return "Named collection " + SqlQuoting.name(name);
    }
}
