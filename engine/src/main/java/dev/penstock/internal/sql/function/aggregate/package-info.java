/** The rows of the aggregate functions, and the ordinary functions that apply them. */
@NullMarked
package dev.penstock.internal.sql.function.aggregate;

import org.jspecify.annotations.NullMarked;
