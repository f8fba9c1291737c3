/** Loading dictionaries from their sources, and keeping them fresh. */
@NullMarked
package dev.penstock.internal.table.dictionary;

import org.jspecify.annotations.NullMarked;
