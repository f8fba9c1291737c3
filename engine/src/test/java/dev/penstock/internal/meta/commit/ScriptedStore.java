package dev.penstock.internal.meta.commit;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.spi.ErrorCode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Function;

/** One node's connection to a real store, on which a test says what happens to the next writes. */
final class ScriptedStore implements MetaStore {
    private static final CommitOutcome NO_ANSWER = new CommitOutcome.InDoubt(new IOException("no answer"));

    private final MetaStore store;
    private final Queue<Function<List<StoreOperation>, CommitOutcome>> script = new ArrayDeque<>();
    private final List<List<StoreOperation>> delayed = new ArrayList<>();
    private boolean down;
    private int listings;

    ScriptedStore(MetaStore store) {
        this.store = store;
    }

    /** The next write is applied, and gets no answer. The action runs in between. */
    void loseNextAnswer(Runnable action) {
        script.add(operations -> {
            store.commit(operations);
            action.run();
            return NO_ANSWER;
        });
    }

    /** The next write gets no answer, and reaches the store only with {@link #deliverDelayed}. */
    void delayNextWrite(Runnable action) {
        script.add(operations -> {
            delayed.add(operations);
            action.run();
            return NO_ANSWER;
        });
    }

    void passNextWrite() {
        script.add(store::commit);
    }

    List<CommitOutcome> deliverDelayed() {
        return delayed.stream().map(store::commit).toList();
    }

    void goDown() {
        down = true;
    }

    void comeBack() {
        down = false;
    }

    int listings() {
        return listings;
    }

    private MetaStore reachable() {
        if (down) {
            throw new PenstockException(ErrorCode.KEEPER_EXCEPTION, "The store is down");
        }
        return store;
    }

    @Override
    public CommitOutcome commit(List<StoreOperation> operations) {
        return script.isEmpty()
                ? reachable().commit(operations)
                : script.remove().apply(operations);
    }

    @Override
    public Optional<StoreEntry> read(String path) {
        return reachable().read(path);
    }

    @Override
    public List<StoreEntry> list(String path) {
        listings++;
        return reachable().list(path);
    }

    @Override
    public void catchUp() {
        reachable().catchUp();
    }

    @Override
    public void watch(String path, Runnable listener) {
        store.watch(path, listener);
    }

    @Override
    public boolean fits(List<StoreOperation> operations) {
        return store.fits(operations);
    }

    /** Other nodes still use the real store. */
    @Override
    public void close() {}
}
