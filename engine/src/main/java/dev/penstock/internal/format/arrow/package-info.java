/** Rows to and from Arrow's vectors, for its two IPC formats and for Parquet. */
@NullMarked
package dev.penstock.internal.format.arrow;

import org.jspecify.annotations.NullMarked;
