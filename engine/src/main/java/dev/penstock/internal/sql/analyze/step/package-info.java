/**
 * The clauses of a SELECT, each of which turns resolved expressions into relations. The parent package resolves the
 * names.
 */
@NullMarked
package dev.penstock.internal.sql.analyze.step;

import org.jspecify.annotations.NullMarked;
