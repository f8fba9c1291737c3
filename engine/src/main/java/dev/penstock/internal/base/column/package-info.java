/** Rows in memory, column by column, in plain arrays with no object for each value. */
@NullMarked
package dev.penstock.internal.base.column;

import org.jspecify.annotations.NullMarked;
