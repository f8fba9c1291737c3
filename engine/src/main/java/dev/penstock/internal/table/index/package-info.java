/** Skip indexes: what a table declares, how they are built for each row group, and how they answer a query's tests. */
@NullMarked
package dev.penstock.internal.table.index;

import org.jspecify.annotations.NullMarked;
