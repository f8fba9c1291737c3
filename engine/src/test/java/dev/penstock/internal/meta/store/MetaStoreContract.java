package dev.penstock.internal.meta.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.meta.store.StoreOperation.Check;
import dev.penstock.internal.meta.store.StoreOperation.Delete;
import dev.penstock.internal.meta.store.StoreOperation.Put;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every store must do. */
public abstract class MetaStoreContract {
    private static final CommitOutcome APPLIED = new CommitOutcome.Applied();

    private MetaStore store;

    /** Opens the same store each time that one test asks. */
    protected abstract MetaStore open();

    @BeforeEach
    void openStore() {
        store = open();
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    @Test
    void versionsStartAtZeroAndCountUpdates() {
        assertThat(store.commit(List.of(new Put("/a", StoreOperation.ABSENT, "one"), new Put("/a", 0, "two"))))
                .isEqualTo(APPLIED);

        assertThat(store.read("/a")).contains(new StoreEntry("/a", "two", 1));
    }

    @Test
    void aVersionStartsAgainWhenItsEntryIsCreatedAgain() {
        store.commit(
                List.of(new Put("/a", StoreOperation.ABSENT, "one"), new Put("/a", 0, "two"), new Delete("/a", 1)));
        assertThat(store.read("/a")).isEmpty();

        store.commit(List.of(new Put("/a", StoreOperation.ABSENT, "three")));

        assertThat(store.read("/a")).contains(new StoreEntry("/a", "three", 0));
    }

    @Test
    void oneWrongVersionRejectsTheWholeCommit() {
        store.commit(List.of(new Put("/a", StoreOperation.ABSENT, "one")));

        for (StoreOperation stale : List.of(
                new Check("/a", 1),
                new Check("/a", StoreOperation.ABSENT),
                new Put("/a", StoreOperation.ABSENT, "x"),
                new Delete("/a", 3),
                new Delete("/c", 0))) {
            assertThat(store.commit(List.of(new Put("/b", StoreOperation.ABSENT, "new"), stale)))
                    .isEqualTo(new CommitOutcome.Rejected(stale.path()));
        }

        assertThat(store.read("/a")).contains(new StoreEntry("/a", "one", 0));
        assertThat(store.read("/b")).isEmpty();
    }

    @Test
    void aCheckThatHoldsChangesNothing() {
        store.commit(List.of(new Put("/a", StoreOperation.ABSENT, "one")));
        assertThat(store.commit(List.of(new Check("/a", 0), new Check("/b/c", StoreOperation.ABSENT))))
                .isEqualTo(APPLIED);
        assertThat(store.read("/a")).contains(new StoreEntry("/a", "one", 0));
        assertThat(store.list("/b")).isEmpty();
    }

    @Test
    void aListHasAllThatIsBelowAPathAndNoNeighbour() {
        store.commit(Stream.of("/t", "/t/1", "/t/2/x", "/t-1", "/t0", "/tt/1")
                .<StoreOperation>map(path -> new Put(path, StoreOperation.ABSENT, ""))
                .toList());

        assertThat(store.list("/t")).extracting(StoreEntry::path).containsExactlyInAnyOrder("/t/1", "/t/2/x");
    }

    @Test
    void whatWasAppliedOutlivesTheConnection() {
        store.commit(List.of(new Put("/a", StoreOperation.ABSENT, "żółć '\"")));

        store.close();
        store = open();

        assertThat(store.read("/a")).contains(new StoreEntry("/a", "żółć '\"", 0));
    }
}
