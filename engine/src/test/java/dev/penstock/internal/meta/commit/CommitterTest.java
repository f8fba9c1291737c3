package dev.penstock.internal.meta.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.CommitFixture.TestNode;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.spi.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitterTest {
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
    void aCommitPublishesItsPartAndKeepsTheFile() {
        Snapshot before = node.latest();

        Part part = node.insert(table);

        assertThat(node.latest().parts(table)).containsExactly(part);
        assertThat(node.latest().head().commit()).isEqualTo(before.head().commit() + 1);
        assertThat(node.files()).containsExactly(part.file());
        assertThat(before.parts(table)).isEmpty();
    }

    @Test
    void aFailedVersionCheckRejectsTheWholeCommitAndDeletesItsFile() {
        long version = node.latest().version(StoreKey.of(table));
        node.commit(transaction -> transaction.put(table.withStopped(true)));

        assertThat(node.commit(node.write(table), transaction -> transaction.check(StoreKey.of(table), version)))
                .isEmpty();

        assertThat(node.committer.follow().parts(table)).isEmpty();
        assertThat(node.files()).isEmpty();
    }

    @Test
    void aCommitThatAnotherNodeOvertakesIsWorkedOutAgain() {
        fixture.startNode().commit(transaction -> transaction.nextBlock(table.id()));
        List<Long> blocks = new ArrayList<>();

        node.commit(transaction -> blocks.add(transaction.nextBlock(table.id())));

        assertThat(blocks).containsExactly(1L, 2L);
        assertThat(lastBlock()).isEqualTo(2);
    }

    @Test
    void aCommitWhoseAnswerIsLostLandsOnce() {
        node.connection.loseNextAnswer(() -> {});

        node.commit(transaction -> transaction.nextBlock(table.id()));

        assertThat(lastBlock()).isEqualTo(1);
    }

    @Test
    void aDelayedWriteIsSentAgainAndCannotLandLater() {
        node.connection.delayNextWrite(() -> {});

        node.commit(transaction -> transaction.nextBlock(table.id()));

        assertThat(node.connection.deliverDelayed()).singleElement().isInstanceOf(CommitOutcome.Rejected.class);
        assertThat(lastBlock()).isEqualTo(1);
    }

    @Test
    void aCommitThatWasGivenUpNeverLands() {
        for (int i = 0; i < 3; i++) {
            node.connection.delayNextWrite(() -> {});
            node.connection.passNextWrite();
        }

        assertFails(() -> node.insert(table), ErrorCode.CANNOT_WRITE_TO_FILE);

        assertThat(node.files()).isEmpty();
        assertThat(node.connection.deliverDelayed()).hasSize(3).hasOnlyElementsOfType(CommitOutcome.Rejected.class);
    }

    @Test
    void aCommitInDoubtThatHasLandedKeepsItsFile() {
        Part part = node.write(table);
        node.connection.loseNextAnswer(node.connection::goDown);
        assertFails(() -> node.commit(part, transaction -> {}), ErrorCode.UNKNOWN_STATUS_OF_INSERT);

        node.connection.comeBack();
        node.committer.syncWithStore();

        assertThat(node.latest().parts(table)).containsExactly(part);
        assertThat(node.files()).containsExactly(part.file());
    }

    @Test
    void aCommitInDoubtLosesItsFileOnlyOnceItCannotLand() {
        node.connection.delayNextWrite(node.connection::goDown);
        assertFails(() -> node.insert(table), ErrorCode.UNKNOWN_STATUS_OF_INSERT);
        node.sweeper().sweep();
        assertThat(node.files()).hasSize(1);

        node.connection.comeBack();
        node.committer.syncWithStore();

        assertThat(node.files()).isEmpty();
        assertThat(node.connection.deliverDelayed()).singleElement().isInstanceOf(CommitOutcome.Rejected.class);
    }

    @Test
    void aWithdrawnCommitLeavesItsFileToTheCaller() {
        Part part = node.write(table);

        assertThatThrownBy(() -> node.commit(part, transaction -> {
                    throw new CommitWithdrawnException();
                }))
                .isInstanceOf(CommitWithdrawnException.class);

        assertThat(node.latest().parts(table)).isEmpty();
        assertThat(node.files()).containsExactly(part.file());
    }

    @Test
    void aProcessThatAnotherHasReplacedCommitsNothing() {
        TestNode successor = node.restart();

        assertFails(() -> node.insert(table), ErrorCode.REPLICA_IS_ALREADY_ACTIVE);

        assertThat(node.committer.isSuperseded()).isTrue();
        assertThat(successor.committer.follow().parts(table)).isEmpty();
    }

    private long lastBlock() {
        return node.committer.follow().get(StoreKey.lastBlock(table.id())).orElseThrow();
    }

    private static void assertFails(ThrowingCallable call, ErrorCode code) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        PenstockException.class, e -> assertThat(e.errorCode()).isEqualTo(code));
    }
}
