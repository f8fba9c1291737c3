/** Rules that rewrite a plan into a faster one with the same result. */
@NullMarked
package dev.penstock.internal.sql.optimize;

import org.jspecify.annotations.NullMarked;
