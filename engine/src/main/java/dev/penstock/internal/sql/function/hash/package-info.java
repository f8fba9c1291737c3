/** Hashes and checksums, which give the same bits as ClickHouse's. */
@NullMarked
package dev.penstock.internal.sql.function.hash;

import org.jspecify.annotations.NullMarked;
