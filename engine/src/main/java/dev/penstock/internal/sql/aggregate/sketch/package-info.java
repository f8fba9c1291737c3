/**
 * ClickHouse's approximate algorithms, on primitives. Each follows ClickHouse's hashes, limits and order of arithmetic,
 * so that it gives the same answers and a state holds the same values. Parts hold states for good, so what a sketch
 * writes may never change.
 */
@NullMarked
package dev.penstock.internal.sql.aggregate.sketch;

import org.jspecify.annotations.NullMarked;
