package dev.penstock.internal.meta.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.CommitFixture.TestNode;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitLogTest {
    private CommitFixture fixture;
    private TestNode node;
    private Table table;

    @BeforeEach
    void start(@TempDir Path root) {
        fixture = new CommitFixture(root);
        node = fixture.startNode();
        table = node.createTable();
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @Test
    void aFollowerReplaysPutsAndDeletesWithoutListingTheStore() {
        Part removed = node.insert(table);
        Snapshot known = node.latest();
        Part added = node.insert(table);
        node.commit(transaction -> transaction.remove(removed));
        node.commit(transaction -> transaction.put(table.withStopped(true)));
        ScriptedStore connection = new ScriptedStore(fixture.store());

        Snapshot followed = journal(connection).follow(known);

        assertThat(followed.head()).isEqualTo(node.latest().head());
        assertThat(followed.parts(table)).containsExactly(added);
        assertThat(followed.version(StoreKey.of(table))).isEqualTo(1);
        assertThat(connection.listings()).isZero();
    }

    @Test
    void onlyTheLatestCommitsAreKept() {
        insertMoreThanTheJournalHolds();
        long last = node.latest().head().commit();

        assertThat(fixture.store().list(CommitLog.ROOT))
                .extracting(StoreEntry::path)
                .containsExactlyInAnyOrder(
                        "/log/" + (last - 3), "/log/" + (last - 2), "/log/" + (last - 1), "/log/" + last);
    }

    @Test
    void aFollowerThatIsTooFarBehindReadsAllEntries() {
        Snapshot known = node.latest();
        List<Part> parts = insertMoreThanTheJournalHolds();

        Snapshot followed = journal(fixture.store()).follow(known);

        assertThat(followed.head()).isEqualTo(node.latest().head());
        assertThat(followed.parts(table)).containsExactlyInAnyOrderElementsOf(parts);
    }

    @Test
    void aCommitWithTooManyChangesToRecordMakesAFollowerReadAllEntries() {
        Snapshot known = node.latest();
        Part part = node.insert(table);
        String record = CommitLog.ROOT + "/" + node.latest().head().commit();
        replace(record, CompressedJson.encode(new CommitLog.Changes(CommitLog.TOO_MANY)));

        assertThat(journal(fixture.store()).follow(known).parts(table)).containsExactly(part);
    }

    @Test
    void aStoreThatWasReplacedIsRefused() {
        replace(StoreKey.HEAD.path(), EntryCodec.encode(new StoreHead(UUID.randomUUID(), 100)));

        assertThatThrownBy(() -> journal(fixture.store()).follow(node.latest()))
                .hasMessageContaining("The store has been emptied or replaced");
    }

    private List<Part> insertMoreThanTheJournalHolds() {
        return Stream.generate(() -> node.insert(table))
                .limit(CommitFixture.JOURNAL_LENGTH + 1)
                .toList();
    }

    private void replace(String path, String value) {
        long version = fixture.store().read(path).orElseThrow().version();
        assertThat(fixture.store().commit(List.of(new StoreOperation.Put(path, version, value))))
                .isInstanceOf(CommitOutcome.Applied.class);
    }

    private static CommitLog journal(MetaStore store) {
        return new CommitLog(store, new StagedCommits(store), CommitFixture.JOURNAL_LENGTH);
    }
}
