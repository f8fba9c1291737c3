/** Functions that tell about the statement and the server rather than about a row. */
@NullMarked
package dev.penstock.internal.sql.function.context;

import org.jspecify.annotations.NullMarked;
