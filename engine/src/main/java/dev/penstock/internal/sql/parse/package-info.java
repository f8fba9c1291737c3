/** Reads ClickHouse's SQL into syntax trees, by recursive descent. */
@NullMarked
package dev.penstock.internal.sql.parse;

import org.jspecify.annotations.NullMarked;
