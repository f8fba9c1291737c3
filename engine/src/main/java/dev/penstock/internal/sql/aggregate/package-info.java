/**
 * Aggregate functions, their combinators and their states. A state is an ordinary value that SQL builds. Parts hold
 * states for good, so no layout, and no hash in one, may ever change.
 */
@NullMarked
package dev.penstock.internal.sql.aggregate;

import org.jspecify.annotations.NullMarked;
