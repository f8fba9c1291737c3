/** Writes parts as Parquet, reads those back for merges, and prepares other writers' files for DuckDB. */
@NullMarked
package dev.penstock.internal.parts.parquet;

import org.jspecify.annotations.NullMarked;
