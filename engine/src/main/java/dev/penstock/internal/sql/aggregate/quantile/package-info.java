/** Exact and weighted quantiles. */
@NullMarked
package dev.penstock.internal.sql.aggregate.quantile;

import org.jspecify.annotations.NullMarked;
