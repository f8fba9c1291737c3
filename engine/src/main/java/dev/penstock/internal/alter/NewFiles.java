package dev.penstock.internal.alter;

import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.replica.NewPart;
import dev.penstock.internal.replica.Spread;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The files that a statement has written. Closing it deletes them, unless a commit has taken them over. */
public final class NewFiles implements AutoCloseable {
    private final QueryContext context;
    private final List<NewPart> files = new ArrayList<>();

    public NewFiles(QueryContext context) {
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
        Committer.require(context.transactions().commit(taken, Spread.EVERYWHERE, changes));
    }

    @Override
    public void close() {
        files.forEach(file -> context.parts().delete(file.id()));
    }
}
