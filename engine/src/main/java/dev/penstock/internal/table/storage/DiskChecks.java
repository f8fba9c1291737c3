package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.BAD_TTL_EXPRESSION;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.DiskParameters;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.s3.InlineDisks;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.internal.parts.s3.UploadTarget;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.InlineDisk;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.S3Disk;
import dev.penstock.spi.s3.StoragePolicy;
import java.util.List;
import java.util.Optional;

/** Checks the settings {@code disk} and {@code storage_policy} of a MergeTree table, and the right to use them. */
record DiskChecks(Table table, QueryContext context) {
    void checkAll() {
        if (table.engine()
                .settings()
                .values()
                .keySet()
                .containsAll(List.of(InlineDisk.SETTING, S3Disks.POLICY_SETTING))) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "A table takes either disk or storage_policy. In an ALTER, RESET the one and MODIFY the other");
        }
        Optional<Table> stored = context.snapshot().table(table.id());
        Optional<DiskParameters> own = DiskParameters.of(table);
        Optional<DiskParameters> changed = own.filter(unused -> !own.equals(stored.flatMap(DiskParameters::of)));
        changed.ifPresent(parameters -> checkOwn(parameters, stored.isPresent()));
        StoragePolicy policy = disks().policy(table);
        stored.ifPresent(before -> requireDisksKept(before, policy));
        checkMoves(policy);
        changed.filter(parameters -> !S3Disk.isSet(InlineDisks.SKIP_ACCESS_CHECK, parameters.values()))
                .map(InlineDisks::of)
                .ifPresent(this::checkAccess);
    }

    private void checkOwn(DiskParameters parameters, boolean hasRows) {
        Principal user = context.access().holder();
        user.require(Grant.of(Privilege.READ, Privilege.S3));
        user.require(Grant.of(Privilege.WRITE, Privilege.S3));
        if (hasRows) {
            // Whoever chooses the bucket can read the table from it.
            user.requireWhole(table.name());
        }
        if (InlineDisks.lacksKeys(parameters)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The disk has " + SecretMasking.HIDDEN + " in place of its keys. Give the real ones");
        }
        String name = InlineDisks.of(parameters).name();
        if (name.isEmpty()
                || name.equals(StoragePolicy.DEFAULT_NAME)
                || disks().options().disks().containsKey(name)) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    SqlQuoting.string(name) + " cannot name this disk. Choose a name that no disk of the config has");
        }
    }

    /** Only the local disk can be left, since an INSERT that is under way may still upload to any other. */
    private void requireDisksKept(Table before, StoragePolicy policy) {
        for (String disk : disks().findPolicy(before).map(StoragePolicy::disks).orElse(List.of())) {
            if (!disk.equals(StoragePolicy.DEFAULT_NAME)
                    && !(policy.disks().contains(disk) && place(before, disk).equals(place(table, disk)))) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "%s must keep its disk %s, with the same bucket and prefix. To leave it, copy the rows to a new table"
                                .formatted(table.name(), SqlQuoting.string(disk)));
            }
        }
    }

    private String place(Table owner, String disk) {
        return InlineDisks.place(disks().disk(new UploadTarget(owner, disk)));
    }

    private void checkMoves(StoragePolicy policy) {
        for (EngineClause.TtlRule rule : table.engine().ttl()) {
            if (rule.action() instanceof TtlAction.Move move
                    && !move.lenient()
                    && move.disksIn(policy).isEmpty()) {
                throw new PenstockException(
                        BAD_TTL_EXPRESSION,
                        "The table's storage policy, %s, has no %s. See system.storage_policies"
                                .formatted(SqlQuoting.string(policy.name()), move.target()));
            }
        }
    }

    /** A listing shows a wrong address, bucket or key, and leaves nothing behind. */
    private void checkAccess(S3Disk disk) {
        Optional<ObjectStore.ObjectInfo> unused =
                disks().open(disk).list(disks().prefix(disk) + table.id()).findFirst();
    }

    private S3Disks disks() {
        return context.parts().disks();
    }
}
