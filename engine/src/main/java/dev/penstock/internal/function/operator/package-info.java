/** The functions behind SQL's operators. */
@NullMarked
package dev.penstock.internal.function.operator;

import org.jspecify.annotations.NullMarked;
