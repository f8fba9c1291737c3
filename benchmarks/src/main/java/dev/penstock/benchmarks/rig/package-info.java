/** The processes that a benchmark starts, and what it reads off them. */
@NullMarked
package dev.penstock.benchmarks.rig;

import org.jspecify.annotations.NullMarked;
