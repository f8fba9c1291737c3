/** What the server's Iceberg catalog needs: a table's parts in all shards, pinned, and a place for its manifests. */
@NullMarked
package dev.penstock.internal.table.iceberg;

import org.jspecify.annotations.NullMarked;
