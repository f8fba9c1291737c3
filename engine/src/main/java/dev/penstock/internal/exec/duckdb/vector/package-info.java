/** DuckDB's form of each type: its name in SQL, its literals, and its vectors and Arrow's. */
@NullMarked
package dev.penstock.internal.exec.duckdb.vector;

import org.jspecify.annotations.NullMarked;
