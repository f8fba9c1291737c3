/** Says between which bounds a function's results lie, given those of its argument, so that filters on it can skip data. */
@NullMarked
package dev.penstock.internal.sql.function.monotonic;

import org.jspecify.annotations.NullMarked;
