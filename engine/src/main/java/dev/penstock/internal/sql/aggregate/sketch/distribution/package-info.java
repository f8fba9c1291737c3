/** Sketches of how numbers are distributed: quantiles, samples, moments and histograms. */
@NullMarked
package dev.penstock.internal.sql.aggregate.sketch.distribution;

import org.jspecify.annotations.NullMarked;
