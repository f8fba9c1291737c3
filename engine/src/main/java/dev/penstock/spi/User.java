package dev.penstock.spi;

/** Whom a statement runs for. A read-only user can query and change settings, and nothing else. */
public record User(String name, boolean readOnly) {
    public static final User DEFAULT = new User("default", false);
}
