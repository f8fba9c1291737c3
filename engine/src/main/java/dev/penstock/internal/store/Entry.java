package dev.penstock.internal.store;

public record Entry(String path, String value, long version) {
    /** Without the value, which may hold a secret. */
    @Override
    public String toString() {
        return path + " at version " + version;
    }
}
