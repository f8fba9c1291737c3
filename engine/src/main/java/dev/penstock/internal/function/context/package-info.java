/** Functions that tell about the statement and the server rather than about a row. */
@NullMarked
package dev.penstock.internal.function.context;

import org.jspecify.annotations.NullMarked;
