/** Joins neighbouring parts into larger ones. */
@NullMarked
package dev.penstock.internal.table.merge;

import org.jspecify.annotations.NullMarked;
