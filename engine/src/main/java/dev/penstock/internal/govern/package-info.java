/** Who runs a statement, how far it is, and what ends it early. */
@NullMarked
package dev.penstock.internal.govern;

import org.jspecify.annotations.NullMarked;
