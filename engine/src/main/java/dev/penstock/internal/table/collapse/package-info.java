/** What the engines of the MergeTree family make of rows with equal keys. */
@NullMarked
package dev.penstock.internal.table.collapse;

import org.jspecify.annotations.NullMarked;
