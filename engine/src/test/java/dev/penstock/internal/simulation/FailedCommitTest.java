package dev.penstock.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever is thrown during a commit, its files go if it has not landed and stay if it has. */
class FailedCommitTest {
    @TempDir
    Path directory;

    private final AtomicBoolean failsAfterWrite = new AtomicBoolean();
    private PlanExecutor executor;
    private SimulatedNode machine;
    private RunningNode node;

    @BeforeEach
    void start() throws IOException {
        executor = new PlanExecutor(directory, directory.resolve("spill"), 1L << 30);
        Path root = Files.createDirectory(directory.resolve("lone"));
        MemoryStore store = new MemoryStore(Defect.NONE);
        machine = new SimulatedNode(root, new Faults(), Defect.NONE, store, executor, InstantSource.system()) {
            @Override
            void afterLostReply() {
                if (failsAfterWrite.getAndSet(false)) {
                    throw new OutOfMemoryError("injected");
                }
            }
        };
        machine.start(Host.Profile.lone(Map.of(), 0), NodeLiveness.ALONE, Peers.NONE);
        node = machine.node();
        machine.define("CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n");
    }

    @AfterEach
    void stop() {
        machine.close();
        executor.close();
    }

    @Test
    void anErrorBeforeTheWriteLeavesNoFile() {
        assertThatThrownBy(() -> insert(transaction -> {
                    throw new OutOfMemoryError("injected");
                }))
                .isInstanceOf(OutOfMemoryError.class);

        assertThat(machine.partFiles()).isEmpty();
    }

    @Test
    void anErrorInPlaceOfTheStoresAnswerIsSettledLikeALostAnswer() {
        insert(transaction -> {
            machine.faults().arm(Faults.Fault.LOST_REPLY, 0);
            failsAfterWrite.set(true);
        });

        assertThat(failsAfterWrite).isFalse();
        assertThat(machine.rows("SELECT n FROM t")).containsExactly(List.of(7L));
    }

    @Test
    void aFailureAfterTheWriteTakesNoFileOfTheCommit() {
        AtomicBoolean fails = new AtomicBoolean(true);
        node.committer().snapshots().listen(() -> {
            if (fails.getAndSet(false)) {
                throw new IllegalStateException("injected");
            }
        });

        assertThatThrownBy(() -> insert(transaction -> {})).hasMessage("injected");

        node.committer().syncWithStore();
        node.parts().cleaner().sweep();
        assertThat(machine.rows("SELECT n FROM t")).containsExactly(List.of(7L));
    }

    private void insert(Consumer<Transaction> changes) {
        try (WriteBatch batch =
                new WriteBatch(new ViewPipeline(machine.table("t"), List.of()), node.context(node.latest()))) {
            batch.insert(Block.ofRows(machine.table("t").storedFields(), List.of(List.of(7L))));
            batch.commit(Stream.of(), Optional.empty(), 0, changes);
        }
    }
}
