/** ClickHouse's compressed blocks, which HTTP and the native protocol both carry. */
@NullMarked
package dev.penstock.server.compression;

import org.jspecify.annotations.NullMarked;
