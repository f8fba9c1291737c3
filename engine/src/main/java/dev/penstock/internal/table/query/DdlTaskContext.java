package dev.penstock.internal.table.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.meta.commit.Transaction;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * One node's share of a statement that was given ON CLUSTER.
 *
 * @param host the node that it is done for, which may be one that is down
 * @param conclusion goes into the statement's commit, so that it is done once
 */
public record DdlTaskContext(UUID statement, UUID host, Consumer<Transaction> conclusion) {
    /** Each CREATE of a PARALLEL WITH needs an id of its own, which is its table's {@code uuid} on all nodes. */
    public static UUID idOfCreate(UUID statement, int index) {
        return index == 0 ? statement : UUID.nameUUIDFromBytes((statement + " " + index).getBytes(UTF_8));
    }
}
