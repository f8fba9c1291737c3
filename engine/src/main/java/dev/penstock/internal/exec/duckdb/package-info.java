/** The one package that talks to DuckDB: it writes SQL for plans, hands blocks over as Arrow, and runs it. */
@NullMarked
package dev.penstock.internal.exec.duckdb;

import org.jspecify.annotations.NullMarked;
