/** ClickHouse's hashes of bytes and of numbers. */
@NullMarked
package dev.penstock.internal.base.hash;

import org.jspecify.annotations.NullMarked;
