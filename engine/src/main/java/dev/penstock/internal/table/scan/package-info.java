/** Reads the parts of a table for a query or a merge, under the table's present columns, with or without FINAL. */
@NullMarked
package dev.penstock.internal.table.scan;

import org.jspecify.annotations.NullMarked;
