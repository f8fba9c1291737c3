package dev.penstock.internal.merge;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.PartsInput;
import dev.penstock.internal.table.MergeTree;
import dev.penstock.internal.write.PartFile;
import dev.penstock.internal.write.PartWriter;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Runs merges. A merge removes its inputs under version checks, so of two that overlap only one can land. Claiming the
 * inputs first merely saves the loser's work.
 */
public final class Merger {
    private final Node node;
    private final Set<UUID> claimed = new HashSet<>();

    public Merger(Node node) {
        this.node = node;
    }

    /** Makes one merge of at most the given size in a table, if one is due. Returns whether it tried. */
    public boolean mergeNext(Table table, long maximumBytes) {
        try (Snapshots.Pin pin = node.pin()) {
            Optional<List<Part>> parts = claimDue(table, pin.snapshot(), maximumBytes);
            parts.ifPresent(inputs -> mergeClaimed(inputs, pin.snapshot()));
            return parts.isPresent();
        }
    }

    /** Leaves each partition's present rows in one part. Unless it is final, it leaves a lone part as it is. */
    public void optimize(Table table, boolean isFinal) throws InterruptedException {
        for (List<Part> partition : node.latest().partitions(table)) {
            boolean done = false;
            while (!done) {
                done = optimize(table, partition.get(0).partition(), isFinal);
            }
        }
    }

    private boolean optimize(Table table, Part.Partition partition, boolean isFinal) throws InterruptedException {
        try (Snapshots.Pin pin = node.pin()) {
            List<Part> parts = pin.snapshot().parts(table).stream()
                    .filter(part -> part.partition().id().equals(partition.id()))
                    .toList();
            if (parts.isEmpty()
                    || (parts.size() == 1 && (!isFinal || parts.get(0).level() > 0))) {
                return true;
            }
            return claimOrWait(parts) && mergeClaimed(parts, pin.snapshot());
        }
    }

    private synchronized Optional<List<Part>> claimDue(Table table, Snapshot snapshot, long maximumBytes) {
        Optional<List<Part>> due = snapshot.partitions(table).stream()
                .sorted(Comparator.<List<Part>>comparingInt(List::size).reversed())
                .flatMap(parts ->
                        MergeSelector.select(
                                parts, this::isFree, maximumBytes, node.clock().instant())
                                .stream())
                .findFirst();
        due.ifPresent(parts -> parts.forEach(part -> claimed.add(part.id())));
        return due;
    }

    /** False if it had to wait, after which the parts are others. */
    private synchronized boolean claimOrWait(List<Part> parts) throws InterruptedException {
        if (parts.stream().allMatch(this::isFree)) {
            parts.forEach(part -> claimed.add(part.id()));
            return true;
        }
        while (parts.stream().anyMatch(part -> claimed.contains(part.id()))) {
            wait();
        }
        return false;
    }

    private boolean isFree(Part part) {
        return !claimed.contains(part.id());
    }

    private synchronized void release(List<Part> parts) {
        parts.forEach(part -> claimed.remove(part.id()));
        notifyAll();
    }

    private boolean mergeClaimed(List<Part> inputs, Snapshot snapshot) {
        try {
            Part first = inputs.get(0);
            Key<Table> key = Key.TABLES.child(first.table());
            Table table = snapshot.get(key).orElseThrow();
            PartFile file = new PartWriter(MergeTree.of(table).orElseThrow(), node.context(snapshot))
                    .collapseAndWrite(new PartsInput(table, inputs, node.files()), first.partition());
            int level = inputs.stream().mapToInt(Part::level).max().orElseThrow() + 1;
            return node.committer()
                    .commit(List.of(file.path()), transaction -> {
                        transaction.check(key, snapshot.version(key));
                        inputs.forEach(transaction::remove);
                        if (file.rowCount() > 0) {
                            transaction.add(file.asPart(
                                    first.firstBlock(),
                                    inputs.get(inputs.size() - 1).lastBlock(),
                                    level,
                                    node.clock().instant()));
                        }
                    })
                    .isPresent();
        } finally {
            release(inputs);
        }
    }
}
