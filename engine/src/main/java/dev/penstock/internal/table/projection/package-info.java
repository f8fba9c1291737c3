/** Works out what a table's projections store, and builds them for a new part. */
@NullMarked
package dev.penstock.internal.table.projection;

import org.jspecify.annotations.NullMarked;
