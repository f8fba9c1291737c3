package dev.penstock.internal.meta.keeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.MetaStoreContract;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.internal.meta.store.StoreOperation.Put;
import dev.penstock.sandbox.KeeperSandbox;
import dev.penstock.spi.keeper.KeeperAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against the real ZooKeeper. */
@Tag("slow")
class KeeperStoreTest extends MetaStoreContract {
    @TempDir
    static Path directory;

    private static KeeperSandbox keeper;

    private final String root = "/tests/t" + UUID.randomUUID();

    @BeforeAll
    static void startKeeper() throws IOException {
        keeper = KeeperSandbox.start(directory, 0);
    }

    @AfterAll
    static void stopKeeper() throws IOException {
        keeper.close();
    }

    @Override
    protected MetaStore open() {
        return new KeeperStore(session("secret"));
    }

    private KeeperSession session(String password) {
        return KeeperSession.open(KeeperAddress.parse(keeper.address() + root), Optional.of(password));
    }

    @Test
    void aWatchOutlivesItsSession() throws InterruptedException {
        KeeperSession session = session("secret");
        try (MetaStore watching = new KeeperStore(session);
                MetaStore other = open()) {
            BlockingQueue<String> seen = new LinkedBlockingQueue<>();
            watching.watch(
                    "/a",
                    () -> seen.add(watching.read("/a").map(StoreEntry::value).orElse("none")));
            assertThat(seen.poll(1, TimeUnit.MINUTES)).isEqualTo("none");
            session.client().getTestable().injectSessionExpiration();
            other.commit(List.of(new Put("/a", StoreOperation.ABSENT, "one")));
            // The listener may also hear of the new session before the change is made.
            String value = "none";
            while ("none".equals(value)) {
                value = seen.poll(1, TimeUnit.MINUTES);
            }
            assertThat(value).isEqualTo("one");
        }
    }

    @Test
    void aWatchOutlivesItsConnectionToAKeeperThatRejectsSetWatches() throws IOException, InterruptedException {
        try (OldClickHouseKeeper old = new OldClickHouseKeeper(keeper.port());
                MetaStore watching = new KeeperStore(
                        KeeperSession.open(KeeperAddress.parse(old.address() + root), Optional.of("secret")));
                MetaStore other = open()) {
            BlockingQueue<String> seen = new LinkedBlockingQueue<>();
            watching.watch(
                    "/a",
                    () -> seen.add(watching.read("/a").map(StoreEntry::value).orElse("none")));
            assertThat(seen.poll(1, TimeUnit.MINUTES)).isEqualTo("none");

            old.dropConnections();
            assertThat(seen.poll(1, TimeUnit.MINUTES)).isEqualTo("none");
            assertThat(watching.commit(List.of(new Put("/b", StoreOperation.ABSENT, "one"))))
                    .isEqualTo(new CommitOutcome.Applied());
            other.commit(List.of(new Put("/a", StoreOperation.ABSENT, "two")));
            assertThat(seen.poll(1, TimeUnit.MINUTES)).isEqualTo("two");
        }
    }

    @Test
    void aCommitIsMeasuredBeforeItIsSent() {
        try (MetaStore store = open()) {
            List<StoreOperation> operations = IntStream.range(0, 3000)
                    .<StoreOperation>mapToObj(i -> new Put("/parts/" + i, StoreOperation.ABSENT, "x".repeat(220)))
                    .toList();
            assertThat(store.commit(operations)).isEqualTo(new CommitOutcome.Applied());
            assertThatThrownBy(() -> store.commit(List.of(new Put("/a", StoreOperation.ABSENT, "x".repeat(1_000_000)))))
                    .hasMessageContaining("a transaction holds 1000000");
            assertThat(store.list("/parts")).hasSize(3000);
        }
    }

    @Test
    void anotherPasswordReadsNothing() {
        try (MetaStore store = open();
                MetaStore stranger = new KeeperStore(session("another"))) {
            store.commit(List.of(new Put("/a", StoreOperation.ABSENT, "one")));
            assertThatThrownBy(() -> stranger.read("/a")).hasMessageContaining("PENSTOCK_CLUSTER_SECRET");
        }
    }

    /** ClickHouse Keeper does not know the newer one. */
    @Test
    void theClientSendsTheOldestFormOfCreate() {
        assertThat(Op.create("/a", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL)
                        .getType())
                .isEqualTo(ZooDefs.OpCode.create);
    }
}
