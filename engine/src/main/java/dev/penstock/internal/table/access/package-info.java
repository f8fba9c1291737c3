/** Applies privileges and row policies to the tables that a query opens. */
@NullMarked
package dev.penstock.internal.table.access;

import org.jspecify.annotations.NullMarked;
