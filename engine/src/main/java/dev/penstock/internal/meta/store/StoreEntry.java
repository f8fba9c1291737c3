package dev.penstock.internal.meta.store;

/** The value at one path of the store, with the version that commits check. */
public record StoreEntry(String path, String value, long version) {
    /** Without the value, which may hold a secret. */
    @Override
    public String toString() {
        return path + " at version " + version;
    }
}
