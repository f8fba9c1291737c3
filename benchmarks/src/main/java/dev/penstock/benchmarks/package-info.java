/** The commands of {@code benchmarks/run}. */
@NullMarked
package dev.penstock.benchmarks;

import org.jspecify.annotations.NullMarked;
