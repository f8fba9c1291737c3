/** ClickHouse's Native: blocks of rows, column by column. */
@NullMarked
package dev.penstock.internal.format.nativeblock;

import org.jspecify.annotations.NullMarked;
