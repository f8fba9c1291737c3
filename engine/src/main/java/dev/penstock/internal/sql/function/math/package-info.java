/** Functions of numbers: rounding, mathematics, bits, random numbers, and numbers written for people. */
@NullMarked
package dev.penstock.internal.sql.function.math;

import org.jspecify.annotations.NullMarked;
