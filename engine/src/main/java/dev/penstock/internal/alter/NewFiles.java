package dev.penstock.internal.alter;

import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.define.Definitions;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.write.PartFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The files that a statement has written. Closing it deletes them, unless a commit has taken them over. */
final class NewFiles implements AutoCloseable {
    private final Node node;
    private final List<Path> paths = new ArrayList<>();

    NewFiles(Node node) {
        this.node = node;
    }

    PartFile add(PartFile file) {
        paths.add(file.path());
        return file;
    }

    void commit(Consumer<Transaction> changes) {
        List<Path> taken = List.copyOf(paths);
        paths.clear();
        Definitions.requireCommitted(node.committer().commit(taken, changes));
    }

    @Override
    public void close() {
        paths.forEach(node.files()::delete);
    }
}
