/** Gathers the families of functions into one table. */
@NullMarked
package dev.penstock.internal.function.library;

import org.jspecify.annotations.NullMarked;
