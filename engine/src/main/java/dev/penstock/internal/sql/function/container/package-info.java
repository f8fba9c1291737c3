/** Functions of arrays, maps and tuples. */
@NullMarked
package dev.penstock.internal.sql.function.container;

import org.jspecify.annotations.NullMarked;
