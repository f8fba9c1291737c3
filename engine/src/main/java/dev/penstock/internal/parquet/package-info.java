/** Writes parts as Parquet, and reads those back for merges. */
@NullMarked
package dev.penstock.internal.parquet;

import org.jspecify.annotations.NullMarked;
