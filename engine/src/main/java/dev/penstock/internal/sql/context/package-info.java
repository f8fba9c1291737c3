/** What the analyzer is given: its context, the tables that it opens, and users' functions. */
@NullMarked
package dev.penstock.internal.sql.context;

import org.jspecify.annotations.NullMarked;
