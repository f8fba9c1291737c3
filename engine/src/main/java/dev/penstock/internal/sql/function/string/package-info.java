/** Functions of strings, which are bytes: SQL computes the usual case, and a kernel the rest. */
@NullMarked
package dev.penstock.internal.sql.function.string;

import org.jspecify.annotations.NullMarked;
