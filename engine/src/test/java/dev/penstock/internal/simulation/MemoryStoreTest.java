package dev.penstock.internal.simulation;

import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.MetaStoreContract;

class MemoryStoreTest extends MetaStoreContract {
    private final MetaStore store = new MemoryStore(Defect.NONE);

    @Override
    protected MetaStore open() {
        return store;
    }
}
