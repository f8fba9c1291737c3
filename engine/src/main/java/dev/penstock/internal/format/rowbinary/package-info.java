/** ClickHouse's RowBinary, with or without a header and flags for defaults. */
@NullMarked
package dev.penstock.internal.format.rowbinary;

import org.jspecify.annotations.NullMarked;
