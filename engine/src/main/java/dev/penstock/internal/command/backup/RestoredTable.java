package dev.penstock.internal.command.backup;

import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.spi.Host;

/**
 * One table of a RESTORE, on one node.
 *
 * @param original as the backup's node defined it
 * @param table as it is stored here. The replicas of a table have one id
 */
record RestoredTable(Host host, Table original, BackedUpTable contents, Table table) {}
