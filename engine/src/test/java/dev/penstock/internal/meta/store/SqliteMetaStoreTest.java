package dev.penstock.internal.meta.store;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class SqliteMetaStoreTest extends MetaStoreContract {
    @TempDir
    Path directory;

    @Override
    protected MetaStore open() {
        return new SqliteMetaStore(directory.resolve("a store?mode=memory#é.sqlite"));
    }
}
