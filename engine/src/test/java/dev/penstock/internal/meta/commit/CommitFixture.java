package dev.penstock.internal.meta.commit;

import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.SqliteMetaStore;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.parts.replica.ObsoletePartCleaner;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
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
        store.commit(List.of(new StoreOperation.Put(
                StoreKey.HEAD.path(), StoreOperation.ABSENT, EntryCodec.encode(new StoreHead(UUID.randomUUID(), 0)))));
    }

    MetaStore store() {
        return store;
    }

    Instant now() {
        return now;
    }

    void advance(Duration time) {
        now = now.plus(time);
    }

    public TestNode startNode() {
        DataDirectory directory = new DataDirectory(root.resolve("node" + directories.size()), new LocalDurableFiles());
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
        private final ObsoletePartCleaner sweeper;
        private final UUID id;
        private final DataDirectory directory;

        private TestNode(UUID id, DataDirectory directory) {
            this.id = id;
            this.directory = directory;
            this.committer = new Committer(connection, id, () -> now, JOURNAL_LENGTH);
            long lowestReceipt = latest().get(StoreKey.HOSTS.child(id))
                            .map(Host::lowestReceipt)
                            .orElse(0L)
                    + ObsoletePartCleaner.RECEIPTS_PER_PROCESS;
            Host host =
                    new Host(id, Host.Profile.lone(Map.of(), 0), committer.process(), lowestReceipt, true, null, null);
            commit(transaction -> transaction.put(StoreKey.of(host), host));
            this.sweeper = new ObsoletePartCleaner(committer.snapshots(), directory.parts(), () -> now);
        }

        /** Starts the node's next process. This one is not told. */
        TestNode restart() {
            return new TestNode(id, directory);
        }

        ObsoletePartCleaner sweeper() {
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
                    List.of(id),
                    null);
        }

        Optional<Snapshot> commit(Part part, Consumer<Transaction> otherChanges) {
            return committer.commit(id, sweeper.pending(List.of(part.file())), transaction -> {
                transaction.recordHolders(part.file(), part.holders());
                transaction.add(part);
                otherChanges.accept(transaction);
            });
        }

        /** Takes the table's next block number too, as the commits of inserts do. */
        Optional<Snapshot> commitInGroup(Part part, Consumer<Transaction> otherChanges) {
            return committer.commitInGroup(sweeper.pending(List.of(part.file())), transaction -> {
                transaction.recordHolders(part.file(), part.holders());
                transaction.add(part.asBlock(transaction.nextBlock(part.table())));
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
