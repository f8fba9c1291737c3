/** Messages, with the statements that load and query them. */
@NullMarked
package dev.penstock.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
