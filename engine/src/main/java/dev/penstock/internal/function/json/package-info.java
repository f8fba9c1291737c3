/** Functions that read and write JSON in a String. */
@NullMarked
package dev.penstock.internal.function.json;

import org.jspecify.annotations.NullMarked;
