/** Keeps ranges of the parts that lie on other nodes or in object storage, in sparse local files. */
@NullMarked
package dev.penstock.internal.parts.cache;

import org.jspecify.annotations.NullMarked;
