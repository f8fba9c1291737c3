/** Iceberg's REST catalog, read-only. No other package uses Iceberg's library. */
@NullMarked
package dev.penstock.server.iceberg;

import org.jspecify.annotations.NullMarked;
