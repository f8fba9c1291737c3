/** The sketch of the most frequent values, behind {@code topK}. */
@NullMarked
package dev.penstock.internal.sql.aggregate.sketch.frequent;

import org.jspecify.annotations.NullMarked;
