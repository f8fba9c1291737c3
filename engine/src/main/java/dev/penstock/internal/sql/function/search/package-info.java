/** Functions that search, replace, split and cut text, with the regular expressions and LIKE patterns behind them. */
@NullMarked
package dev.penstock.internal.sql.function.search;

import org.jspecify.annotations.NullMarked;
