/** The settings and rules of a MergeTree table, and the definitions of the built-in tables. */
@NullMarked
package dev.penstock.internal.table.definition;

import org.jspecify.annotations.NullMarked;
