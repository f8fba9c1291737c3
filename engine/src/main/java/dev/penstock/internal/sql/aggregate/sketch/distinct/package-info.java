/** Sketches that count distinct values, and bitmaps. */
@NullMarked
package dev.penstock.internal.sql.aggregate.sketch.distinct;

import org.jspecify.annotations.NullMarked;
