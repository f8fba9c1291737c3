package dev.penstock.internal.meta.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The store's entry that numbers its commits. Every commit updates it under a version check, which puts the commits of
 * all nodes in one order.
 *
 * @param commit the number of the last one
 * @param staged where the changes of the last commit lie, if they were too many for one write
 * @param reservation set by a node that asks the others to leave the next commit to it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StoreHead(
        UUID store,
        long commit,
        @Nullable Batches staged,
        @Nullable Reservation reservation) {
    /** The id tells them from the batches of a failed attempt at the same commit. */
    public record Batches(UUID id, int count) {}

    public record Reservation(UUID process, long millis) {}

    public StoreHead(UUID store, long commit) {
        this(store, commit, null, null);
    }

    public StoreHead next() {
        return new StoreHead(store, commit + 1);
    }

    public StoreHead with(Batches batches) {
        return new StoreHead(store, commit, batches, reservation);
    }

    public StoreHead with(Reservation asked) {
        return new StoreHead(store, commit, staged, asked);
    }
}
