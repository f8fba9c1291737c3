package dev.penstock.internal.table.iceberg;

import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.SnapshotPin;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.spi.Account;
import dev.penstock.spi.User;
import dev.penstock.spi.iceberg.IcebergSnapshot;
import dev.penstock.spi.iceberg.IcebergTables;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Checks a user's rights to an Iceberg table, and gives its files.
 *
 * @param users those of the config
 */
public record IcebergCatalog(
        Transactions transactions, SnapshotPins pins, PartLocations locations, List<Account> users, InstantSource clock)
        implements IcebergTables {
    @Override
    public List<String> databases(User user) {
        Snapshot snapshot = transactions.latest();
        Principal principal = principal(user, snapshot);
        return snapshot.catalog().databases().stream()
                .filter(database -> !database.isTemporary())
                .map(Database::name)
                .filter(name -> principal.hasAny(Grant.of(Privilege.SHOW_DATABASES, name)))
                .toList();
    }

    @Override
    public List<String> tables(User user, String database) {
        Snapshot snapshot = transactions.latest();
        Principal principal = principal(user, snapshot);
        return snapshot.catalog().tablesEvenIfDetached(database).stream()
                .map(Table::name)
                .filter(name ->
                        ShardedIcebergTable.find(name, snapshot.catalog()).isPresent()
                                && principal.has(Privilege.SELECT, name)
                                && principal.rowFilters(name).isEmpty())
                .map(TableName::table)
                .toList();
    }

    @Override
    public void require(User user, String database, String table) {
        Snapshot snapshot = transactions.latest();
        TableName name = new TableName(database, table);
        requireAllFiles(user, name, snapshot);
        ShardedIcebergTable.require(name, snapshot.catalog());
    }

    /** The parts come from a snapshot that already has the pin, so every node that sees one of them go sees the pin too. */
    @Override
    public IcebergSnapshot load(User user, String database, String table) {
        TableName name = new TableName(database, table);
        Instant start = clock.instant();
        transactions.settle();
        while (true) {
            Snapshot snapshot = transactions.latest();
            requireAllFiles(user, name, snapshot);
            ShardedIcebergTable shards = ShardedIcebergTable.of(name, snapshot);
            Optional<SnapshotPin> pin = pins.find(shards, snapshot, start);
            if (pin.isPresent()) {
                return new IcebergSnapshot(
                        shards.ids().get(0),
                        shards.schema(),
                        shards.all().stream()
                                .flatMap(shard -> snapshot.parts(shard).stream())
                                .sorted(Comparator.comparingLong(Part::createdMillis))
                                .map(part -> locations.describe(part, name, snapshot))
                                .toList(),
                        pins.directory(pin.get()));
            }
            pins.add(shards);
        }
    }

    /** This comes before the table is looked up, so that an error does not tell whether it exists. */
    private void requireAllFiles(User user, TableName name, Snapshot snapshot) {
        Principal principal = principal(user, snapshot);
        if (!principal.has(Privilege.SELECT, name)) {
            throw principal.denial(
                    "The files of " + name + " hold all its columns, so they need SELECT on the whole table");
        }
        if (!principal.rowFilters(name).isEmpty()) {
            throw principal.denial("A row policy hides rows of " + name + ", which its files would show");
        }
    }

    private Principal principal(User user, Snapshot snapshot) {
        return new AccessCatalog(snapshot, users).principal(user, null);
    }
}
