/** Rows to and from bytes, in ClickHouse's formats. */
@NullMarked
package dev.penstock.internal.format;

import org.jspecify.annotations.NullMarked;
