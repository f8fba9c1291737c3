package dev.penstock.internal.command.alter;

import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.ReplicationPolicy;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The files that a statement has written. Closing it deletes them, unless a commit has taken them over. */
public final class UncommittedParts implements AutoCloseable {
    private final QueryContext context;
    private final List<NewPart> files = new ArrayList<>();
    private final List<Consumer<Transaction>> sentToPeers = new ArrayList<>();

    public UncommittedParts(QueryContext context) {
        this.context = context;
    }

    public NewPart add(NewPart file) {
        files.add(file);
        return file;
    }

    /** Sends a file that this node will not keep to S3, or else to the nodes of its table, and frees its space here. */
    public void sendAhead(NewPart file, List<Host> hosts) throws IOException {
        Consumer<Transaction> location =
                context.transactions().persist(file, new ReplicationPolicy(0, true, Map.of(file.table(), hosts)));
        if (file.target().isPresent()) {
            // The commit still takes the upload over, and does not repeat it.
            Files.delete(context.parts().location(file.id()));
        } else {
            sentToPeers.add(location);
            files.remove(file);
            context.parts().delete(file.id());
        }
    }

    public void commit(Consumer<Transaction> changes) {
        context.job().requireNotCancelled();
        List<NewPart> taken = List.copyOf(files);
        files.clear();
        Committer.require(context.transactions().commit(taken, ReplicationPolicy.EVERYWHERE, transaction -> {
            sentToPeers.forEach(location -> location.accept(transaction));
            changes.accept(transaction);
        }));
    }

    @Override
    public void close() {
        files.forEach(file -> context.parts().delete(file.id()));
    }
}
