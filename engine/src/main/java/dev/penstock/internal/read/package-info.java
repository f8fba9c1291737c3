/** Gives the analyzer its tables: the parts of a snapshot, blocks in memory, and system tables. */
@NullMarked
package dev.penstock.internal.read;

import org.jspecify.annotations.NullMarked;
