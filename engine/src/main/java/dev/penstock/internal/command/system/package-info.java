/** The tables of the database {@code system}. */
@NullMarked
package dev.penstock.internal.command.system;

import org.jspecify.annotations.NullMarked;
