package dev.penstock.internal.meta.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.SnapshotPin;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.CommitFixture.TestNode;
import dev.penstock.spi.PartId;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObsoletePartCleanerTest {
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
    void onlyTheFileOfARemovedPartIsDeleted() {
        Part kept = node.insert(table);
        Part detached = node.insert(table);
        Part removed = node.insert(table);

        node.commit(transaction -> {
            transaction.detach(detached);
            transaction.remove(removed);
        });

        assertThat(filesAfterSweep(node)).containsExactlyInAnyOrder(kept.file(), detached.file());
    }

    @Test
    void aFileStaysWhileAReaderHasASnapshotThatNamesIt() {
        Part part = node.insert(table);
        Snapshots.Pin reader = node.committer.snapshots().pin();
        node.commit(transaction -> transaction.remove(part));
        assertThat(filesAfterSweep(node)).containsExactly(part.file());

        reader.close();

        assertThat(filesAfterSweep(node)).isEmpty();
    }

    @Test
    void aPinKeepsAFileForItsLifetimeAfterThePartIsRemoved() {
        Part part = node.insert(table);
        pin(Duration.ofMinutes(1), Duration.ofHours(1));
        fixture.advance(Duration.ofMinutes(5));
        node.commit(transaction -> transaction.remove(part));
        assertThat(filesAfterSweep(node)).containsExactly(part.file());

        fixture.advance(Duration.ofSeconds(59));
        assertThat(filesAfterSweep(node)).containsExactly(part.file());
        fixture.advance(Duration.ofSeconds(1));
        assertThat(filesAfterSweep(node)).isEmpty();
    }

    @Test
    void aPinOutlastsADropAndARestartUntilItIsRemoved() {
        Part part = node.insert(table);
        pin(Duration.ofHours(1), Duration.ofHours(2));
        node.commit(transaction -> transaction.remove(table));

        TestNode restarted = node.restart();
        assertThat(filesAfterSweep(restarted)).containsExactly(part.file());
        restarted.commit(transaction -> transaction.removeBelow(StoreKey.PINS));
        assertThat(filesAfterSweep(restarted)).isEmpty();
    }

    @Test
    void aPinHoldsOnANodeWhoseClockIsAhead() {
        Part part = node.insert(table);
        pin(Duration.ofMinutes(1), Duration.ofMinutes(-10));
        node.commit(transaction -> transaction.remove(part));

        assertThat(filesAfterSweep(node)).containsExactly(part.file());
        fixture.advance(Duration.ofMinutes(1));
        assertThat(filesAfterSweep(node)).isEmpty();
    }

    /** The pin is another node's. */
    private void pin(Duration lifetime, Duration untilExpiry) {
        long expiresMillis = fixture.now().plus(untilExpiry).toEpochMilli();
        SnapshotPin pin = new SnapshotPin(
                UUID.randomUUID(), UUID.randomUUID(), List.of(table.id()), lifetime.toMillis(), expiresMillis, null);
        node.commit(transaction -> transaction.put(StoreKey.PINS.child(pin.id()), pin));
    }

    @Test
    void inAClusterAFileStaysLongEnoughForPeersToFetchIt() {
        fixture.startNode();
        Part part = node.insert(table);
        node.commit(transaction -> transaction.remove(part));
        assertThat(filesAfterSweep(node)).containsExactly(part.file());

        fixture.advance(Duration.ofSeconds(10));

        assertThat(filesAfterSweep(node)).isEmpty();
    }

    @Test
    void aFileThatIsStillBeingWrittenStays() {
        Part part = node.write(table);
        fixture.advance(Duration.ofDays(1));

        assertThat(filesAfterSweep(node)).containsExactly(part.file());
    }

    @Test
    void aCopyFromAPeerStaysUntilItsReceiptIsRevoked() {
        Part copy = node.write(table);
        long receipt = node.sweeper().issueReceipt(copy.file());
        assertThat(node.sweeper().nextLowestReceipt()).isEmpty();

        fixture.advance(Duration.ofMinutes(11));
        assertThat(filesAfterSweep(node)).containsExactly(copy.file());
        assertThat(node.sweeper().nextLowestReceipt()).hasValue(receipt + 1);

        node.commit(transaction -> transaction.put(
                StoreKey.of(node.latest().host()), node.latest().host().withLowestReceipt(receipt + 1)));
        assertThat(filesAfterSweep(node)).isEmpty();
    }

    @Test
    void aCopyForATableThatIsBeingRestoredStaysForADay() {
        node.sweeper().issueReceipt(new PartId(UUID.randomUUID(), UUID.randomUUID()));
        long later = node.sweeper().issueReceipt(node.write(table).file());

        fixture.advance(Duration.ofHours(23));
        assertThat(node.sweeper().nextLowestReceipt()).isEmpty();
        fixture.advance(Duration.ofHours(2));
        assertThat(node.sweeper().nextLowestReceipt()).hasValue(later + 1);
    }

    @Test
    void aFileThatACrashLeftWithoutACommitGoesAfterTheRestart() {
        Part committed = node.insert(table);
        node.write(table);

        assertThat(filesAfterSweep(node.restart())).containsExactly(committed.file());
    }

    @Test
    void aLeftOverFileStaysWhileItsTableLacksAPart() {
        Part missing = node.insert(table);
        Part leftOver = node.write(table);
        node.deleteFile(missing);
        TestNode restarted = node.restart();
        assertThat(filesAfterSweep(restarted)).containsExactly(leftOver.file());

        restarted.commit(transaction -> transaction.remove(missing));

        assertThat(filesAfterSweep(restarted)).isEmpty();
    }

    private static List<PartId> filesAfterSweep(TestNode node) {
        node.sweeper().sweep();
        return node.files();
    }
}
