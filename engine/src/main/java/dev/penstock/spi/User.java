package dev.penstock.spi;

import java.nio.charset.StandardCharsets;
import java.util.UUID;

/**
 * Whom a statement runs for.
 *
 * @param readOnly whether the config lets the user only query and change settings
 * @param id tells a user of CREATE USER from an earlier one of the same name
 */
public record User(String name, boolean readOnly, UUID id) {
    public static final User DEFAULT = new User("default", false);

    /** A user of the config, whose id follows from the name. */
    public User(String name, boolean readOnly) {
        this(name, readOnly, configuredId(name));
    }

    private static UUID configuredId(String name) {
        return UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8));
    }

    public boolean isConfigured() {
        return id.equals(configuredId(name));
    }
}
