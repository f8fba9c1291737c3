package dev.penstock.internal.consume;

import static dev.penstock.internal.error.ErrorCode.ABORTED;
import static dev.penstock.internal.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.penstock.internal.error.ErrorCode.TOO_MANY_PARTS;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.read.BlockInput;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.table.KafkaColumn;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.write.Batch;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Takes one block through the views and commits it with its positions. If a view fails on the data, the block is
 * halved until one message fails alone. That one blocks its partition, and every range that passes is committed. A block that
 * needs too much memory, or too large a commit, is halved in the same way, with no message to blame.
 */
final class Delivery {
    private final Node node;
    private final Route route;
    private final long quorum;
    private final Block block;
    private final MessageIndex index;

    Delivery(Node node, Route route, long quorum, Block block, MessageIndex index) {
        this.quorum = quorum;
        this.node = node;
        this.route = route;
        this.block = block;
        this.index = index;
    }

    /** Commits all that the claims have read. False if a commit was rejected, which voids the claims. */
    boolean deliver(Collection<Claim> claims) {
        return deliver(IntStream.range(0, index.size()).toArray(), claims);
    }

    /** The finished claims have nothing left beyond these messages, so they move over the offsets that gave no rows. */
    private boolean deliver(int[] messages, Collection<Claim> finished) {
        try {
            return commit(messages, finished);
        } catch (PenstockException e) {
            if (!route.holdsIn(node.latest())) {
                return false;
            }
            if (messages.length == 1 && e instanceof DataException bad) {
                index.claim(messages[0]).blame(index.offset(messages[0]), index.timestampMillis(messages[0]), bad);
            } else if (messages.length <= 1
                    || !(e instanceof DataException
                            || e.code() == MEMORY_LIMIT_EXCEEDED
                            || e.code() == TOO_MANY_PARTS)) {
                throw e;
            } else if (!deliverRange(messages, 0, messages.length / 2)
                    || !deliverRange(messages, messages.length / 2, messages.length)) {
                return false;
            }
            return commit(new int[0], finished);
        }
    }

    /** Leaves out the messages that follow a blamed one in its partition. */
    private boolean deliverRange(int[] messages, int from, int to) {
        return deliver(
                Arrays.stream(messages, from, to)
                        .filter(message ->
                                index.offset(message) < index.claim(message).nextOffset())
                        .toArray(),
                List.of());
    }

    private boolean commit(int[] messages, Collection<Claim> finished) {
        Map<Claim, Move> moves = moves(messages);
        finished.stream()
                .filter(Claim::hasUncommitted)
                .forEach(claim -> moves.computeIfAbsent(claim, unused -> new Move()).offset = claim.nextOffset());
        if (moves.isEmpty()) {
            return true;
        }
        try (Snapshots.Pin pin = node.pin();
                Batch batch = new Batch(route.pipeline(), node.context(pin.snapshot()), this::requireRoute)) {
            if (!route.holdsIn(pin.snapshot())) {
                return false;
            }
            if (messages.length > 0) {
                forward(messages, batch);
            }
            Optional<Snapshot> committed = batch.commit(
                    route.versions().keySet().stream(),
                    Optional.empty(),
                    quorum,
                    transaction -> moves.forEach((claim, move) -> claim.move(transaction, move.offset, move.rows)));
            committed.ifPresent(snapshot -> moves.keySet().forEach(claim -> claim.moved(snapshot)));
            return committed.isPresent();
        }
    }

    private void requireRoute() {
        if (!route.holdsIn(node.latest())) {
            throw new PenstockException(ABORTED, "A table or a view has changed meanwhile");
        }
    }

    private Map<Claim, Move> moves(int[] messages) {
        Map<Claim, Move> moves = new LinkedHashMap<>();
        Claim current = null;
        Move move = new Move();
        for (int message : messages) {
            if (!index.claim(message).equals(current)) {
                current = index.claim(message);
                move = moves.computeIfAbsent(current, unused -> new Move());
            }
            move.offset = index.offset(message) + 1;
            move.rows += index.rowEnd(message) - index.firstRow(message);
        }
        return moves;
    }

    private void forward(int[] messages, Batch batch) {
        Block rows = messages.length == index.size()
                ? block
                : block.take(Arrays.stream(messages)
                        .flatMap(message -> IntStream.range(index.firstRow(message), index.rowEnd(message)))
                        .toArray());
        Table table = route.pipeline().table();
        Map<String, Column> columns = new HashMap<>();
        List<Field> fields = table.storedFields();
        for (int i = 0; i < fields.size(); i++) {
            columns.put(fields.get(i).name(), rows.column(i));
        }
        for (KafkaColumn virtual : KafkaColumn.values()) {
            if (route.usedColumns().contains(virtual.field().name())) {
                columns.computeIfAbsent(
                        virtual.field().name(),
                        unused -> index.column(
                                virtual,
                                messageOfEachRow(messages, rows.rowCount()),
                                table.name().table()));
            }
        }
        batch.forward(
                () -> new BlockInput(
                        table.columns(),
                        KafkaColumn.fields(),
                        rows.rowCount(),
                        name -> requireNonNull(columns.get(name))),
                rows.rowCount());
    }

    private int[] messageOfEachRow(int[] messages, int rowCount) {
        if (rowCount == messages.length) {
            return messages;
        }
        return Arrays.stream(messages)
                .flatMap(message -> IntStream.range(index.firstRow(message), index.rowEnd(message))
                        .map(row -> message))
                .toArray();
    }

    /** Where a commit takes one position. */
    private static final class Move {
        private long offset;
        private long rows;
    }
}
