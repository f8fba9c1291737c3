package dev.penstock.internal.command.define;

import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Changes of definitions that one commit makes together. Each is worked out beforehand, outside the commit, over the
 * catalog as the earlier ones would leave it. In the commit, each checks again what it rested on.
 */
public final class DefinitionBatch {
    private final QueryContext context;
    private final Transaction trial;
    private final List<Consumer<Transaction>> changes = new ArrayList<>();

    public DefinitionBatch(QueryContext context) {
        this.context = context;
        this.trial = Transaction.trial(context.snapshot());
    }

    /** As if the changes so far were committed. */
    public QueryContext context() {
        return context.over(trial.snapshot());
    }

    public void add(Consumer<Transaction> change) {
        add(change, change);
    }

    /** For a change that also needs files, which are not written yet. The preview is what it does to the definitions. */
    public void add(Consumer<Transaction> preview, Consumer<Transaction> change) {
        preview.accept(trial);
        changes.add(change);
    }

    public void applyTo(Transaction transaction) {
        changes.forEach(change -> change.accept(transaction));
    }
}
