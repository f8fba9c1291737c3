/** The tables of the database {@code system}. */
@NullMarked
package dev.penstock.internal.system;

import org.jspecify.annotations.NullMarked;
