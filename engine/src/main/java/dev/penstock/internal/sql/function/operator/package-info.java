/** The functions behind SQL's operators. */
@NullMarked
package dev.penstock.internal.sql.function.operator;

import org.jspecify.annotations.NullMarked;
