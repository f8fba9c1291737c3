/** Chooses the parts and the row groups that may hold rows which a query needs. */
@NullMarked
package dev.penstock.internal.table.prune;

import org.jspecify.annotations.NullMarked;
