/** Computes the terms of a plan in Java, on the columns of the block that the plan reads. */
@NullMarked
package dev.penstock.internal.exec.compute;

import org.jspecify.annotations.NullMarked;
