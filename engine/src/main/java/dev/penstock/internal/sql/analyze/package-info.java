/** Resolves every name of a query and gives every expression its ClickHouse type, making a plan. */
@NullMarked
package dev.penstock.internal.sql.analyze;

import org.jspecify.annotations.NullMarked;
