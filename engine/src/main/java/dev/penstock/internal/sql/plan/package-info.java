/** Typed trees of expressions and relations: what the analyzer makes, and what DuckDB's SQL is written from. */
@NullMarked
package dev.penstock.internal.sql.plan;

import org.jspecify.annotations.NullMarked;
