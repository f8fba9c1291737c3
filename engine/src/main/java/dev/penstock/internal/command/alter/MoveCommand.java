package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.UNKNOWN_DISK;
import static dev.penstock.spi.ErrorCode.UNKNOWN_VOLUME;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.merge.PartMove;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.s3.StoragePolicy;
import java.util.ArrayList;
import java.util.List;

/** MOVE PARTITION and MOVE PART to a disk or a volume. One commit moves all the parts. */
record MoveCommand(Table table, Alteration.MoveToDisk command, QueryContext context) {
    void run(TableLocks.TableLock lock) {
        List<String> disks = destination();
        lock.awaitMerges();
        try (UncommittedParts files = new UncommittedParts(context)) {
            List<PartMove> moves = new ArrayList<>();
            for (Part part : partsOutside(disks)) {
                context.job().requireNotCancelled();
                PartMove move = PartMove.prepare(part, table, disks, context.parts());
                files.add(move.copy());
                moves.add(move);
            }
            files.commit(transaction -> {
                transaction.check(StoreKey.of(table), context.snapshot().version(StoreKey.of(table)));
                moves.forEach(move -> move.addTo(transaction));
            });
        }
    }

    private List<String> destination() {
        StoragePolicy policy = context.parts().disks().policy(table);
        List<String> disks = command.move().disksIn(policy);
        if (disks.isEmpty()) {
            throw new PenstockException(
                    command.move().destination() == TtlAction.Destination.DISK ? UNKNOWN_DISK : UNKNOWN_VOLUME,
                    "The storage policy of %s, %s, has no %s. See system.storage_policies"
                            .formatted(
                                    table.name(),
                                    SqlQuoting.string(policy.name()),
                                    command.move().target()));
        }
        return disks;
    }

    /** As in ClickHouse, having nothing to move is an error. */
    private List<Part> partsOutside(List<String> disks) {
        List<Part> parts = PartitionCommands.choose(
                        command.parts(),
                        context.transactions().latest().parts(table),
                        PartitionFilter.of(command.parts(), table, context))
                .stream()
                .filter(part -> !disks.contains(part.diskName()))
                .toList();
        if (parts.isEmpty()) {
            throw new PenstockException(
                    UNKNOWN_DISK,
                    "All these parts are already on " + command.move().target());
        }
        return parts;
    }
}
