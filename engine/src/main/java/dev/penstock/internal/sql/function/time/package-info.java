/** Functions of dates, times and intervals. */
@NullMarked
package dev.penstock.internal.sql.function.time;

import org.jspecify.annotations.NullMarked;
