package dev.penstock.internal.meta.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.CommitFixture.TestNode;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.StoreOperation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitGroupTest {
    private static final Consumer<Transaction> NOTHING_ELSE = CommitGroupTest::changeNothing;

    private CommitFixture fixture;
    private TestNode node;
    private Table table;

    private static void changeNothing(Transaction transaction) {}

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

    /** Lines up one commit of a part for each of the changes, while the lock is held. Gives how each has ended. */
    private List<String> together(List<Consumer<Transaction>> changes) {
        List<CompletableFuture<String>> outcomes = new ArrayList<>();
        node.commit(unused -> changes.forEach(each -> {
            Part part = node.write(table);
            CompletableFuture<String> outcome = new CompletableFuture<>();
            Thread thread = new Thread(() -> {
                try {
                    outcome.complete(node.commitInGroup(part, each).isPresent() ? "landed" : "rejected");
                } catch (PenstockException e) {
                    outcome.complete(e.errorCode().name());
                }
            });
            thread.start();
            while (LockSupport.getBlocker(thread) == null) {
                Threads.sleep(Duration.ofMillis(1));
            }
            outcomes.add(outcome);
        }));
        return outcomes.stream().map(CompletableFuture::join).toList();
    }

    private void assertStoredParts(int count) {
        List<Part> parts = fixture.startNode().latest().partition(table.id(), "all");
        assertThat(parts)
                .map(Part::firstBlock)
                .isEqualTo(LongStream.rangeClosed(1, count).boxed().toList());
        assertThat(node.committer.follow().parts(table)).isEqualTo(parts);
        assertThat(node.files())
                .containsExactlyInAnyOrderElementsOf(
                        parts.stream().map(Part::file).toList());
    }

    @Test
    void waitingCommitsShareOneWriteThatOtherNodesReplay() {
        TestNode other = fixture.startNode();
        long before = node.committer.follow().head().commit();

        assertThat(together(Collections.nCopies(5, NOTHING_ELSE))).containsOnly("landed");

        assertThat(node.latest().head().commit()).isEqualTo(before + 1);
        assertThat(other.committer.follow().parts(table))
                .hasSize(5)
                .isEqualTo(node.latest().parts(table));
        assertStoredParts(5);
    }

    @Test
    void aCommitThatFailsTakesNoOtherWithIt() {
        Consumer<Transaction> outdated = transaction -> transaction.check(StoreKey.of(table), 7);
        Consumer<Transaction> failing = transaction -> {
            throw Committer.changedMeanwhile();
        };

        assertThat(together(List.of(failing, NOTHING_ELSE, outdated, NOTHING_ELSE)))
                .containsExactly("ABORTED", "landed", "rejected", "landed");

        assertStoredParts(2);
    }

    @Test
    void ofTwoRivalsInAGroupOnlyTheFirstLands() {
        Consumer<Transaction> claim =
                transaction -> transaction.put(StoreKey.started(table.id()), StoreOperation.ABSENT, true);

        assertThat(together(List.of(claim, claim))).containsExactly("landed", "rejected");

        assertStoredParts(1);
    }

    @Test
    void aGroupThatAnotherNodeOvertakesIsWorkedOutAgain() {
        fixture.startNode();

        assertThat(together(Collections.nCopies(3, NOTHING_ELSE))).containsOnly("landed");

        assertStoredParts(3);
    }

    @Test
    void aGroupWhoseAnswerIsLostLandsOnce() {
        node.connection.loseNextAnswer(() -> {});

        assertThat(together(Collections.nCopies(3, NOTHING_ELSE))).containsOnly("landed");

        assertStoredParts(3);
    }

    @Test
    void aDelayedGroupIsFencedOffAndItsCommitsAreMadeAgain() {
        node.connection.delayNextWrite(() -> {});

        assertThat(together(Collections.nCopies(3, NOTHING_ELSE))).containsOnly("landed");

        assertThat(node.connection.deliverDelayed()).singleElement().isInstanceOf(CommitOutcome.Rejected.class);
        assertStoredParts(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aGroupInDoubtKeepsAllItsFilesUntilItIsSettled(boolean hasLanded) {
        if (hasLanded) {
            node.connection.loseNextAnswer(node.connection::goDown);
        } else {
            node.connection.delayNextWrite(node.connection::goDown);
        }

        assertThat(together(Collections.nCopies(3, NOTHING_ELSE))).containsOnly("UNKNOWN_STATUS_OF_INSERT");
        assertThat(node.files()).hasSize(3);

        node.connection.comeBack();
        node.committer.follow();
        assertStoredParts(hasLanded ? 3 : 0);
    }
}
