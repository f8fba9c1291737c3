package dev.penstock.internal.command.alter;

import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.ReplicationPolicy;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The files that a statement has written. Closing it deletes them, unless a commit has taken them over. */
public final class UncommittedParts implements AutoCloseable {
    private final QueryContext context;
    private final List<NewPart> files = new ArrayList<>();

    public UncommittedParts(QueryContext context) {
        this.context = context;
    }

    public NewPart add(NewPart file) {
        files.add(file);
        return file;
    }

    public void commit(Consumer<Transaction> changes) {
        context.job().requireNotCancelled();
        List<NewPart> taken = List.copyOf(files);
        files.clear();
        Committer.require(context.transactions().commit(taken, ReplicationPolicy.EVERYWHERE, changes));
    }

    @Override
    public void close() {
        files.forEach(file -> context.parts().delete(file.id()));
    }
}
