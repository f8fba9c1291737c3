package dev.penstock.internal.commit;

import dev.penstock.internal.catalog.Codec;
import dev.penstock.internal.catalog.Head;
import dev.penstock.internal.catalog.Host;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.disk.DataDirectory;
import dev.penstock.internal.disk.LocalDisk;
import dev.penstock.internal.disk.PartId;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.replica.Sweeper;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.SqliteMetaStore;
import dev.penstock.internal.syntax.Statement.Create;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** A real store, a clock that the test moves, and nodes that consist of a committer and a data directory. */
public final class CommitFixture implements AutoCloseable {
    static final int JOURNAL_LENGTH = 4;

    private final Path root;
    private final MetaStore store;
    private final List<DataDirectory> directories = new ArrayList<>();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    public CommitFixture(Path root) {
        this.root = root;
        this.store = new SqliteMetaStore(root.resolve("store.sqlite"));
        store.commit(List.of(
                new Operation.Put(Key.HEAD.path(), Operation.ABSENT, Codec.encode(new Head(UUID.randomUUID(), 0)))));
    }

    MetaStore store() {
        return store;
    }

    void advance(Duration time) {
        now = now.plus(time);
    }

    public TestNode startNode() {
        DataDirectory directory = new DataDirectory(root.resolve("node" + directories.size()), new LocalDisk());
        directories.add(directory);
        return new TestNode(UUID.randomUUID(), directory);
    }

    @Override
    public void close() {
        directories.forEach(DataDirectory::close);
        store.close();
    }

    /** One process of a node, which has entered itself in the store as a starting node does. */
    public final class TestNode {
        final ScriptedStore connection = new ScriptedStore(store);
        final Committer committer;
        private final Sweeper sweeper;
        private final UUID id;
        private final DataDirectory directory;

        private TestNode(UUID id, DataDirectory directory) {
            this.id = id;
            this.directory = directory;
            this.committer = new Committer(connection, id, () -> now, JOURNAL_LENGTH);
            long lowestReceipt =
                    latest().get(Key.HOSTS.child(id)).map(Host::lowestReceipt).orElse(0L)
                            + Sweeper.RECEIPTS_PER_PROCESS;
            Host host = new Host(id, Host.Profile.lone(Map.of(), 0), committer.process(), lowestReceipt, true);
            commit(transaction -> transaction.put(Key.of(host), host));
            this.sweeper = new Sweeper(committer.snapshots(), directory.parts(), () -> now);
        }

        /** Starts the node's next process. This one is not told. */
        TestNode restart() {
            return new TestNode(id, directory);
        }

        Sweeper sweeper() {
            return sweeper;
        }

        public Snapshot latest() {
            return committer.snapshots().latest();
        }

        public void commit(Consumer<Transaction> changes) {
            Committer.require(committer.commit(changes));
        }

        public Table create(String statement) {
            Create create = (Create) Parser.statement(statement).statement();
            Table table = new Table(UUID.randomUUID(), create.name(), create.definition(), now);
            commit(transaction -> transaction.put(table));
            return table;
        }

        Table createTable() {
            return create("CREATE TABLE default.t (n UInt8) ENGINE = MergeTree ORDER BY n");
        }

        /** Writes a file that no commit names yet. */
        Part write(Table table) {
            PartId file = new PartId(table.id(), UUID.randomUUID());
            try {
                Files.writeString(directory.parts().prepare(file), "rows");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            Part.Partition all = new Part.Partition("all", "tuple()");
            return new Part(
                    file.part(),
                    table.id(),
                    0,
                    all,
                    1,
                    1,
                    0,
                    1,
                    directory.parts().measure(file),
                    0,
                    List.of(),
                    List.of(id));
        }

        Optional<Snapshot> commit(Part part, Consumer<Transaction> otherChanges) {
            return committer.commit(id, sweeper.pending(List.of(part.file())), transaction -> {
                transaction.recordHolders(part.file(), part.holders());
                transaction.add(part);
                otherChanges.accept(transaction);
            });
        }

        Part insert(Table table) {
            Part part = write(table);
            Committer.require(commit(part, transaction -> {}));
            return part;
        }

        void deleteFile(Part part) {
            directory.parts().delete(part.file());
        }

        List<PartId> files() {
            return directory.parts().list();
        }
    }
}
