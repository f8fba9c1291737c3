/** How a function is declared, and the rules that hold for all of them. The functions are in the packages below. */
@NullMarked
package dev.penstock.internal.sql.function;

import org.jspecify.annotations.NullMarked;
