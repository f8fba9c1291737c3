/** The context that a query runs in, tables as the analyzer reads them, and the interface of table engines. */
@NullMarked
package dev.penstock.internal.table.query;

import org.jspecify.annotations.NullMarked;
