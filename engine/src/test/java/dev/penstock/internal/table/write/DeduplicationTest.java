package dev.penstock.internal.table.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.CommitFixture;
import dev.penstock.internal.meta.commit.CommitFixture.TestNode;
import dev.penstock.internal.table.definition.MergeTree;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeduplicationTest {
    private CommitFixture fixture;
    private TestNode node;
    private Table table;
    private Instant now = Instant.EPOCH;

    @BeforeEach
    void start(@TempDir Path root) {
        fixture = new CommitFixture(root);
        node = fixture.startNode();
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @Test
    void aTokenIsAdmittedOnceInEachPartition() {
        createWithWindow(10);

        assertThat(insert("p", "a")).containsExactly("a");
        assertThat(insert("p", "a", "b")).containsExactly("b");
        assertThat(insert("q", "a")).containsExactly("a");
    }

    @Test
    void thePartsOfOneCommitMayShareAToken() {
        createWithWindow(10);

        assertThat(insert("p", "a", "a")).containsExactly("a", "a");
        assertThat(storedTokens()).isEqualTo(1);
    }

    @Test
    void withoutAWindowEverythingIsAdmittedAndNothingStored() {
        createWithWindow(0);
        insert("p", "a");

        assertThat(insert("p", "a")).containsExactly("a");
        assertThat(storedTokens()).isZero();
    }

    @Test
    void onlyTheLatestTokensCount() {
        createWithWindow(2);
        List.of("a", "b", "c").forEach(token -> insert("p", token));

        assertThat(insert("p", "a", "b", "c")).containsExactly("a");
    }

    @Test
    void aPageGoesOnceNoneOfItsTokensCounts() {
        createWithWindow(100);
        for (int page = 0; page < 3; page++) {
            insert(
                    "p",
                    IntStream.range(64 * page, 64 * (page + 1))
                            .mapToObj(Integer::toString)
                            .toArray(String[]::new));
        }

        assertThat(storedTokens()).isEqualTo(128);
        assertThat(insert("p", "91", "92")).containsExactly("91");
    }

    @Test
    void inAReplicatedTableATokenExpiresByTheTimeOfTheNewest() {
        create("ReplicatedMergeTree('/t', 'r') ORDER BY n SETTINGS replicated_deduplication_window_seconds = 60");
        insert("p", "a");
        now = now.plusSeconds(61);
        assertThat(insert("p", "a")).isEmpty();

        insert("p", "b");

        assertThat(insert("p", "a", "b")).containsExactly("a");
    }

    @Test
    void theRowsOfADroppedPartitionCanBeInsertedAgain() {
        createWithWindow(10);
        insert("p", "a");
        insert("q", "a");

        node.commit(transaction ->
                Deduplication.forget(table, token -> token.partition().equals("p"), transaction));

        assertThat(insert("p", "a")).containsExactly("a");
        assertThat(insert("q", "a")).isEmpty();
    }

    private void createWithWindow(int tokens) {
        create("MergeTree ORDER BY n SETTINGS non_replicated_deduplication_window = " + tokens);
    }

    private void create(String engine) {
        table = node.create("CREATE TABLE default.t (n UInt8) ENGINE = " + engine);
    }

    /** Commits a block for each token, and returns the tokens that were admitted. */
    private List<String> insert(String partition, String... tokens) {
        List<String> admitted = new ArrayList<>();
        node.commit(transaction -> {
            Deduplication deduplication = new Deduplication(transaction, List.of(), now);
            for (String token : tokens) {
                if (deduplication.admit(
                        MergeTree.of(table, Optional.empty()), new Part.Partition(partition, partition), token)) {
                    admitted.add(token);
                    transaction.nextBlock(table.id());
                }
            }
            deduplication.record();
        });
        return admitted;
    }

    private int storedTokens() {
        return node.latest().below(StoreKey.tokens(table.id())).values().stream()
                .mapToInt(page -> page.tokens().size())
                .sum();
    }
}
