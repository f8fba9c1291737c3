/** Aggregate functions. */
@NullMarked
package dev.penstock.internal.function.aggregate;

import org.jspecify.annotations.NullMarked;
