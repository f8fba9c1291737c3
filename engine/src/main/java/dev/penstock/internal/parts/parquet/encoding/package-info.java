/** Parquet's physical types, and the encodings of their pages. */
@NullMarked
package dev.penstock.internal.parts.parquet.encoding;

import org.jspecify.annotations.NullMarked;
