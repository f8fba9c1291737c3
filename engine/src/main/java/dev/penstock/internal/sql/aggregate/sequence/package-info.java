/** Kernels over events in the order of their times: funnels, patterns and counters. */
@NullMarked
package dev.penstock.internal.sql.aggregate.sequence;

import org.jspecify.annotations.NullMarked;
