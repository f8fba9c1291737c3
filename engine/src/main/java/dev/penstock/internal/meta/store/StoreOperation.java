package dev.penstock.internal.meta.store;

/** One step of a commit. It is refused, and the commit with it, unless the entry has the expected version. */
public sealed interface StoreOperation {
    /** The version of an entry that does not exist. */
    long ABSENT = -1;

    String path();

    long expectedVersion();

    record Put(String path, long expectedVersion, String value) implements StoreOperation {
        /** Without the value, which may hold a secret. */
        @Override
        public String toString() {
            return "Put " + path + " over version " + expectedVersion;
        }
    }

    record Delete(String path, long expectedVersion) implements StoreOperation {}

    record Check(String path, long expectedVersion) implements StoreOperation {}
}
