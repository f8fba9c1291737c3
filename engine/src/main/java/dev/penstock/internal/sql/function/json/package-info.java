/** Functions that read and write JSON in a String. */
@NullMarked
package dev.penstock.internal.sql.function.json;

import org.jspecify.annotations.NullMarked;
