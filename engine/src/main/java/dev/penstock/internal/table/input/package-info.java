/** Building blocks of the inputs that tables give the analyzer. */
@NullMarked
package dev.penstock.internal.table.input;

import org.jspecify.annotations.NullMarked;
