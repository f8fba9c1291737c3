/** Functions of arrays, maps and tuples. */
@NullMarked
package dev.penstock.internal.function.container;

import org.jspecify.annotations.NullMarked;
