/** What an aggregate function is made of: the terms that add rows to a state, merge states and finish them. */
@NullMarked
package dev.penstock.internal.sql.aggregate.term;

import org.jspecify.annotations.NullMarked;
