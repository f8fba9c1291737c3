package dev.penstock.internal.meta.catalog;

import java.util.UUID;

/**
 * A node's lease on a replicated table, taken for a statement such as ALTER. Meanwhile no other node merges the table.
 * The lease ends with the node's process at the latest.
 *
 * @param closed whether other nodes must also wait with new parts
 */
public record TableLease(UUID host, UUID process, boolean closed) {}
