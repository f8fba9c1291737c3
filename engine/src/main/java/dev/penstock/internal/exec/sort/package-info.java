/** Sorts blocks in Java, for the keys where that is several times faster than DuckDB's general sort. */
@NullMarked
package dev.penstock.internal.exec.sort;

import org.jspecify.annotations.NullMarked;
