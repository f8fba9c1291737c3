package dev.penstock.internal.catalog;

import java.util.UUID;

/**
 * A node's turn at a replicated table: no other node merges it. It ends with the node's process.
 *
 * @param closed whether other nodes must also wait with new parts
 */
public record Hold(UUID host, UUID process, boolean closed) {}
