/** Vectors, places on the Earth, and polygons. */
@NullMarked
package dev.penstock.internal.sql.function.geometry;

import org.jspecify.annotations.NullMarked;
