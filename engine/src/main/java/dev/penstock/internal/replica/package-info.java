/** Moves parts between the replicas of a table. */
@NullMarked
package dev.penstock.internal.replica;

import org.jspecify.annotations.NullMarked;
