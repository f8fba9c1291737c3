/** Gathers the families of functions into one table. */
@NullMarked
package dev.penstock.internal.sql.function.library;

import org.jspecify.annotations.NullMarked;
